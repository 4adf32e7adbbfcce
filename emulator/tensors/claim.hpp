// A kernel's claim to compute a built-in: __attribute__((annotate("equals matmul a=x[m,k] b=y[k,n] c=z[m,n]"))).
//
// Each operand is PARAMETER[:TYPE][EXTENT[:STRIDE], ...], row-major unless it has strides. The other words are
// trans_a, trans_b, alpha=N, beta=N and coefficient=N. A number is a literal or a parameter that is passed by value.
#pragma once

#include "tensors/call.hpp"

namespace ki::tensors {

class Claim {
public:
    /// Throws BadInput, or Unsupported for an unknown built-in.
    explicit Claim(const ir::Kernel& kernel);

    /// What is claimed for one launch; nothing if a tensor is empty. Throws BadInput or Unsupported if the arguments
    /// make no valid call.
    std::optional<Call> call_for(std::span<const runtime::Argument> arguments) const;

    Id id() const { return m_operation.id; }
    std::size_t result_parameter() const { return m_operands.back().parameter; }

private:
    struct Number {
        Value literal;
        std::size_t parameter = ir::none;
    };
    struct TensorSpec {
        std::size_t parameter = ir::none;
        Type type = Type::Float32;
        std::vector<Number> shape;
        std::vector<Number> strides;
    };

    void read_word(std::string_view word);
    std::size_t parameter_named(std::string_view name) const;
    Number read_number(std::string_view text) const;
    TensorSpec read_tensor(std::string_view text) const;
    Value value_of(const Number& number, std::span<const runtime::Argument> arguments) const;

    const ir::Kernel& m_kernel;
    Operation m_operation;
    std::vector<TensorSpec> m_operands;
    std::array<Number, 3> m_numbers{Number{1}, Number{0}, Number{0}}; ///< Alpha, beta and the coefficient.
};

} // namespace ki::tensors

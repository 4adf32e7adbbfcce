// The built-in kernels, and a call of one.
#pragma once

#include "runtime/prepared_kernel.hpp"
#include "tensors/tensor.hpp"

namespace ki::tensors {

enum class Id : std::uint8_t { Gemm, Matmul, LeakyRelu, Convert, SetRows };

struct BuiltInRow {
    std::string_view name;
    std::uint8_t operand_count;
    std::array<std::string_view, 4> operands; ///< The last is the result.
    int in_place; ///< The input that may be the result's own memory, or -1.
};

inline constexpr std::array built_in_rows{
    BuiltInRow{"gemm", 4, {"a", "b", "c_in", "c_out"}, 2},
    BuiltInRow{"matmul", 3, {"a", "b", "c"}, -1},
    BuiltInRow{"leaky_relu", 2, {"in", "out"}, 0},
    BuiltInRow{"convert", 2, {"src", "dst"}, -1},
    BuiltInRow{"set_rows", 4, {"data_in", "rows", "indices", "data_out"}, 0},
};

constexpr const BuiltInRow& row_of(Id id) { return built_in_rows.at(static_cast<std::size_t>(id)); }
constexpr std::string_view name(Id id) { return row_of(id).name; }
constexpr std::span<const std::string_view> operands_of(Id id) {
    return std::span(row_of(id).operands).first(row_of(id).operand_count);
}
constexpr bool is_product(Id id) { return id == Id::Gemm || id == Id::Matmul; }
constexpr bool is_elementwise(Id id) { return id == Id::LeakyRelu || id == Id::Convert; }
/// Throws Unsupported, with the names that there are.
Id built_in_named(std::string_view text);

/// The numbers count as the result's type holds them.
struct Operation {
    Id id = Id::Matmul;
    bool trans_a = false;
    bool trans_b = false;
    Value alpha = 1;
    Value beta = 0;
    Real coefficient = 0;
    std::optional<double> max_error; ///< In units of the last place of the exact result.
};

/// Throws Invalid, or Unsupported for what is valid and has no definition here.
void validate(const Operation& operation, std::span<const Tensor> tensors);

/// The inputs' own type and the shape that follows from them. They need not be valid.
Tensor natural_result(const Operation& operation, std::span<const Tensor> inputs);

struct Operand {
    Tensor tensor;
    std::byte* data = nullptr;
    std::string name; ///< Of its memory, for reports. May be empty.
    ir::Promise promise = ir::Promise::None;
    /// As runtime::Argument::undefined, for a memory of that size in which `data` is the byte `start`.
    std::vector<std::uint64_t>* undefined = nullptr;
    std::uint64_t memory_size = 0;
    std::uint64_t start = 0;

    std::byte* at(std::span<const std::uint64_t> index) const { return data + tensor.offset_of(index); }
    Value value_at(std::span<const std::uint64_t> index) const { return load(tensor.type, at(index)); }
    bool is_same_as(const Operand& other) const { return data == other.data && tensor.lies_like(other.tensor); }
};

/// A tensor where a buffer's parameter points. It fits there.
Operand operand_in(const runtime::Argument& buffer, Tensor tensor, std::string name = {});

/// Whether a byte belongs to an element of each.
bool overlap(const Operand& first, const Operand& second);

class Call {
public:
    /// Validates, so a call that exists can run.
    Call(const Operation& operation, std::vector<Operand> operands);

    const Operation& operation() const { return m_operation; }
    Id id() const { return m_operation.id; }
    std::span<const Operand> operands() const { return m_operands; }
    const Operand& operand(std::size_t index) const { return m_operands[index]; }
    const Operand& result() const { return m_operands.back(); }
    /// Returns a product's a or b, transposed if the call asks for that.
    Operand factor(std::size_t index) const;

    /// A GEMM with a beta of zero does not read c_in.
    bool reads(std::size_t input) const;
    /// Whether an input that is read shares memory with the result, in a way that the built-in does not allow.
    bool is_aliased(std::size_t input) const;
    /// Returns this call with one operand in other memory.
    Call moved(std::size_t index, std::byte* data) const;

    /// "matmul of float32[2, 3] and float32[3, 4]"
    std::string text() const;

private:
    Operation m_operation;
    std::vector<Operand> m_operands;
};

} // namespace ki::tensors

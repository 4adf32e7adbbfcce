#include "tensors/compute.hpp"

#include "tensors/checks.hpp"
#include "tensors/elementwise.hpp"
#include "tensors/product.hpp"
#include "tensors/reference.hpp"

#include <algorithm>
#include <cstring>
#include <list>

namespace ki::tensors {
namespace {

/// A call whose aliased inputs are copies.
class Unaliased {
public:
    explicit Unaliased(Call given) : call(std::move(given)) {
        for (std::size_t input = 0; input < call.operands().size(); ++input) {
            if (!call.is_aliased(input)) continue;
            const Operand& operand = call.operand(input);
            call = call.moved(input, m_copies.emplace_back(operand.data, operand.data + operand.tensor.span()).data());
        }
    }

    Call call;

private:
    std::list<std::vector<std::byte>> m_copies;
};

bool has_alias(const Call& call) {
    for (std::size_t input = 0; input < call.operands().size(); ++input)
        if (call.is_aliased(input)) return true;
    return false;
}

} // namespace

bool can_follow(std::span<const Call> chain, const Call& next) {
    if (!is_product(chain[0].id()) || !is_elementwise(next.id()) ||
        !next.operand(0).is_same_as(chain.back().result()) || has_alias(chain[0]) || has_alias(next))
        return false;
    // Any tile reads the factors. All else is used only at the index that is being written.
    for (const Call& call : chain) {
        for (std::size_t i = 0; i < call.operands().size(); ++i) {
            const bool is_factor = is_product(call.id()) && i < 2;
            if ((is_factor || !next.result().is_same_as(call.operand(i))) && overlap(next.result(), call.operand(i)))
                return false;
        }
    }
    return true;
}

void compute(std::span<const Call> chain, unsigned threads) {
    const Unaliased first(chain[0]);
    if (is_product(first.call.id())) compute_product(first.call, chain.subspan(1), threads);
    else if (is_elementwise(first.call.id())) compute_elementwise(first.call, threads);
    else compute_reference(first.call);
}

void compute_by_reference(const Call& call) { compute_reference(Unaliased(call).call); }

std::string fusion_text(std::span<const Call> chain) {
    std::string text = "fused " + chain[0].text();
    for (const Call& call : chain.subspan(1)) (text += &call == &chain[1] ? " with " : " and ") += name(call.id());
    return text;
}

void copy(const Operand& target, const Operand& source) {
    follow_copy(target, source);
    const std::size_t axis = target.tensor.fastest_axis();
    const std::uint64_t length = target.tensor.shape[axis];
    const unsigned size = size_of(target.tensor.type);
    const bool is_dense = target.tensor.strides[axis] == 1 && source.tensor.strides[axis] == 1;
    for_each_index(
        target.tensor.shape,
        [&](const Sizes& index) {
            std::byte* const to = target.at(index);
            const std::byte* const from = source.at(index);
            for (std::uint64_t i = 0; i < (is_dense ? 1 : length); ++i)
                std::memcpy(to + (i * target.tensor.step(axis)), from + (i * source.tensor.step(axis)),
                            is_dense ? length * size : size);
        },
        axis);
}

} // namespace ki::tensors

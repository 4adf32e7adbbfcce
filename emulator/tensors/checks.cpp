#include "tensors/checks.hpp"

#include "findings/cause.hpp"
#include "tensors/reference.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace ki::tensors {
namespace {

constexpr std::uint64_t word_bits = 64;

/// Calls `visit(word, bits)` for the parts of a run of bytes.
template <class Visit> void for_each_word(std::uint64_t first, std::uint64_t size, Visit visit) {
    for (std::uint64_t count = 0; size > 0; first += count, size -= count) {
        count = std::min(size, word_bits - (first % word_bits));
        visit(first / word_bits, ~std::uint64_t{0} >> (word_bits - count) << (first % word_bits));
    }
}

bool is_tracked(const Operand& operand) { return operand.undefined != nullptr && !operand.undefined->empty(); }

bool is_undefined(const Operand& operand, const Sizes& index, std::uint64_t elements = 1) {
    bool is_found = false;
    if (is_tracked(operand))
        for_each_word(
            operand.start + operand.tensor.offset_of(index), elements * size_of(operand.tensor.type),
            [&](std::uint64_t word, std::uint64_t bits) { is_found |= ((*operand.undefined)[word] & bits) != 0; });
    return is_found;
}

void set_defined(const Operand& operand, const Sizes& index, std::uint64_t elements, bool is_defined) {
    for_each_word(operand.start + operand.tensor.offset_of(index), elements * size_of(operand.tensor.type),
                  [&](std::uint64_t word, std::uint64_t bits) {
                      std::uint64_t& own = (*operand.undefined)[word];
                      own = is_defined ? own & ~bits : own | bits;
                  });
}

/// Calls `visit(index, count)` for runs of elements that are consecutive in memory.
void for_each_run(const Tensor& tensor, const std::function<void(const Sizes&, std::uint64_t)>& visit) {
    const std::size_t axis = tensor.fastest_axis();
    const bool is_dense = tensor.strides[axis] == 1;
    for_each_index(
        tensor.shape, [&](const Sizes& index) { visit(index, is_dense ? tensor.shape[axis] : 1); },
        is_dense ? std::optional(axis) : std::nullopt);
}

void define(const Operand& operand) {
    if (is_tracked(operand))
        for_each_run(operand.tensor,
                     [&](const Sizes& index, std::uint64_t count) { set_defined(operand, index, count, true); });
}

bool has_undefined(const Operand& operand) {
    bool is_any = false;
    if (is_tracked(operand))
        for_each_run(operand.tensor,
                     [&](const Sizes& index, std::uint64_t count) { is_any |= is_undefined(operand, index, count); });
    return is_any;
}

class Inspector {
public:
    Inspector(const Call& call, check::Selection checks)
        : m_call(call), m_checks(checks), m_last(call.operands().size() - 1) {}

    std::vector<findings::Diagnostic> run() {
        for (std::size_t input = 0; input < m_last; ++input) {
            if (!m_call.reads(input)) continue;
            if (m_call.is_aliased(input))
                add(findings::Kind::AliasedTensors, input,
                    fmt::format("writes {}, which overlaps its input {}", text(m_last), text(input)),
                    "give the result memory of its own; here the inputs are read first");
            if (m_call.operand(input).promise == ir::Promise::WriteOnly)
                add(findings::Kind::WriteOnlyRead, input, fmt::format("reads {}, which is write-only", text(input)),
                    "make it read-write");
            // The data of set_rows is only copied, and is often filled row by row.
            if (m_checks.uninit && (m_call.id() != Id::SetRows || input != 0)) check_defined(input);
        }
        const Operand& result = m_call.result();
        if (result.promise == ir::Promise::ReadOnly)
            add(findings::Kind::ReadOnlyWrite, m_last, fmt::format("writes {}, which is read-only", text(m_last)),
                "make it read-write");
        if (m_call.id() == Id::SetRows) follow_rows();
        else define(result);
        return std::move(m_findings);
    }

private:
    std::string text(std::size_t operand) const {
        const std::string& memory = m_call.operand(operand).name;
        return fmt::format("'{}'{}", operands_of(m_call.id())[operand], memory.empty() ? "" : " in " + memory);
    }

    void add(findings::Kind kind, std::size_t operand, const std::string& what, const char* help,
             std::uint64_t count = 1) {
        m_findings.push_back(
            {.kind = kind,
             .message = fmt::format("{} {}", name(m_call.id()), what),
             .count = count,
             .notes = {{"built-in", m_call.text()}, {"help", help}},
             .object = std::string(operands_of(m_call.id())[operand]),
             .cause = findings::cause_of(kind, {name(m_call.id()), operands_of(m_call.id())[operand]})});
    }

    void check_defined(std::size_t input) {
        const Operand& operand = m_call.operand(input);
        if (!has_undefined(operand)) return;
        std::uint64_t count = 0;
        Sizes first;
        for_each_index(operand.tensor.shape, [&](const Sizes& index) {
            if (is_undefined(operand, index) && count++ == 0) first = index;
        });
        add(findings::Kind::UninitializedRead, input,
            fmt::format("reads {} of the {} elements of {} before anything has written them; the first is {}", count,
                        operand.tensor.elements(), text(input), text_of(first)),
            input == 2 && m_call.id() == Id::Gemm ? "write it first, or set beta to zero"
                                                  : "write it first, and check its layout",
            count);
    }

    void follow_rows() {
        const Operand& data = m_call.result();
        if (!data.is_same_as(m_call.operand(0))) follow_copy(data, m_call.operand(0));
        std::set<Sizes> written;
        std::vector<Sizes> outside;
        std::vector<Sizes> repeated;
        for_each_index(
            m_call.operand(1).tensor.shape,
            [&](const Sizes& index) {
                std::optional<Sizes> target = destination_of(m_call, index);
                if (!target) outside.push_back(index);
                else if (!written.insert(*target).second) repeated.push_back(index);
                for (; target && is_tracked(data) && target->back() < data.tensor.shape[3]; ++target->back())
                    set_defined(data, *target, 1, true);
            },
            3);
        const auto row_text = [&](const Sizes& index) {
            return fmt::format("row {} of batch {} to row {}", index[2], text_of(std::span(index).first(2)),
                               text_of(Type::Int64, row_number_for(m_call, index)));
        };
        if (!outside.empty())
            add(findings::Kind::OutOfBounds, 2,
                fmt::format("sends {}, but {} has {}", row_text(outside[0]), text(m_last), data.tensor.shape[2]),
                "check the indices; such a row is dropped", outside.size());
        if (m_checks.races && !repeated.empty())
            add(findings::Kind::DataRace, 2,
                fmt::format("sends {}, where an earlier row goes too", row_text(repeated[0])),
                "make the indices of a batch differ; here the last row stays", repeated.size());
    }

    const Call& m_call;
    check::Selection m_checks;
    std::size_t m_last;
    std::vector<findings::Diagnostic> m_findings;
};

} // namespace

std::vector<findings::Diagnostic> inspect(const Call& call, check::Selection checks) {
    return Inspector(call, checks).run();
}

void follow_copy(const Operand& target, const Operand& source) {
    if (target.undefined == nullptr || !has_undefined(source)) {
        define(target);
        return;
    }
    target.undefined->resize((target.memory_size + word_bits - 1) / word_bits);
    for_each_index(target.tensor.shape,
                   [&](const Sizes& index) { set_defined(target, index, 1, !is_undefined(source, index)); });
}

} // namespace ki::tensors

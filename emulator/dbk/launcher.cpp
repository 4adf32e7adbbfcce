#include "dbk/launcher.hpp"

#include "dbk/checks.hpp"
#include "dbk/compare.hpp"
#include "dbk/compute.hpp"
#include "report/wording.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ki::dbk {
namespace {

/// A copy of a launch's buffers. Those that overlap do so in the copy too.
class Snapshot {
public:
    Snapshot(const ir::Kernel& kernel, std::span<const runtime::Argument> arguments, const Call& call) {
        std::vector<std::span<std::byte>> parts;
        for (std::size_t i = 0; i < arguments.size(); ++i)
            if (kernel.parameters[i].is_pointer() && arguments[i].data != nullptr && !arguments[i].is_boundless)
                parts.emplace_back(arguments[i].data, arguments[i].size);
        for (const Operand& operand : call.operands()) parts.emplace_back(operand.data, operand.tensor.span());
        std::ranges::sort(parts, std::less(), [](std::span<std::byte> part) { return part.data(); });
        for (const std::span<std::byte> part : parts) {
            if (m_blocks.empty() || !std::less()(part.data(), m_blocks.back().end())) m_blocks.push_back({part.data()});
            Block& block = m_blocks.back();
            if (block.end() < part.data() + part.size())
                block.bytes.insert(block.bytes.end(), block.end(), part.data() + part.size());
        }
    }

    std::byte* copy_of(const std::byte* original) {
        Block& block = std::ranges::upper_bound(m_blocks, original, std::less(), &Block::start)[-1];
        return block.bytes.data() + (original - block.start);
    }

private:
    struct Block {
        std::byte* start;
        std::vector<std::byte> bytes;

        std::byte* end() const { return start + bytes.size(); }
    };
    std::vector<Block> m_blocks;
};

} // namespace

Launcher::Launcher(const ir::Program& program, const ir::Kernel& code, const runtime::Settings& settings)
    : m_program(program), m_code(code), m_settings(settings), m_kernel(code, settings) {
    if (!code.equal_to.empty() && settings.claims != runtime::Claims::Ignore) m_claim.emplace(code);
}

runtime::Outcome Launcher::launch(const ir::Range& range, std::span<const runtime::Argument> arguments,
                                  runtime::Control& control) const {
    if (!m_claim) return m_kernel.launch(range, arguments, control);
    m_kernel.validate(range, arguments);
    std::optional<Call> call;
    std::string obstacle;
    try {
        call = m_claim->call_for(arguments);
    } catch (const std::runtime_error& error) {
        obstacle = error.what();
    }
    for (std::size_t input = 0; call && input < call->operands().size(); ++input)
        if (call->is_aliased(input)) obstacle = fmt::format("the result overlaps '{}'", operands_of(call->id())[input]);
    const bool is_replacing = m_settings.claims == runtime::Claims::Replace;
    if (call && obstacle.empty() && !is_replacing) return verify(*call, range, arguments, control);
    const bool is_writable = !arguments[m_claim->result_parameter()].is_read_only;
    if (call && obstacle.empty() && is_writable) {
        runtime::Outcome outcome{.about_claim = inspect(*call, m_settings.checks), .is_replaced = true};
        compute({&*call, 1}, m_settings.threads);
        return outcome;
    }
    runtime::Outcome outcome = m_kernel.launch(range, arguments, control);
    if (!obstacle.empty() && !is_replacing)
        outcome.about_claim.push_back(false_claim("its arguments make no valid call: " + obstacle));
    return outcome;
}

runtime::Outcome Launcher::verify(const Call& call, const ir::Range& range,
                                  std::span<const runtime::Argument> arguments, runtime::Control& control) const {
    Snapshot snapshot(m_code, arguments, call);
    Call twin = call;
    for (std::size_t i = 0; i < call.operands().size(); ++i)
        twin = twin.moved(i, snapshot.copy_of(call.operand(i).data));
    const Operand& result = call.result();
    // The kernel may sum in the result's own type, and the built-in's sums are no worse.
    const std::vector<Real> tolerances = tolerances_of(twin, result.tensor.type, m_settings.threads);
    compute({&twin, 1}, m_settings.threads);
    runtime::Outcome outcome = m_kernel.launch(range, arguments, control);
    if (!outcome.is_complete) return outcome;

    const Difference difference = compare(result, twin.result(), [&](std::uint64_t position) {
        return tolerances.empty() ? 0 : 2 * tolerances[position];
    });
    if (difference.count > 0)
        outcome.about_claim.push_back(false_claim(difference.text(result.name), difference.count));
    copy(twin.result(), result);
    for (std::size_t i = 0; i < arguments.size() && outcome.about_claim.empty(); ++i) {
        const runtime::Argument& buffer = arguments[i];
        if (!m_code.parameters[i].is_pointer() || buffer.data == nullptr || buffer.is_boundless || buffer.size == 0)
            continue;
        const std::byte* const changed =
            std::mismatch(buffer.data, buffer.data + buffer.size, snapshot.copy_of(buffer.data)).first;
        if (changed != buffer.data + buffer.size)
            outcome.about_claim.push_back(false_claim(
                fmt::format("it also changes byte {} of '{}'", changed - buffer.data, m_code.parameters[i].name)));
    }
    return outcome;
}

report::Diagnostic Launcher::false_claim(const std::string& reason, std::uint64_t count) const {
    std::vector<report::Label> labels;
    for (const ir::Object& object : m_code.objects)
        if (object.parameter == m_claim->result_parameter() && object.declaration != ir::none)
            labels.push_back(report::label_at({m_program, m_code, {}}, object.declaration, "the claimed result"));
    return {.kind = "wrong-result",
            .message =
                fmt::format("kernel {} does not equal {}, as it claims: {}", m_code.name, name(m_claim->id()), reason),
            .count = count,
            .labels = std::move(labels),
            .notes = {{"claim", "equals " + m_code.equal_to},
                      {"help", "mend the kernel or its annotation, or launch it over the whole result"}}};
}

} // namespace ki::dbk

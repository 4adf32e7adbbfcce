#include "session/claims.hpp"

#include "findings/cause.hpp"
#include "report/wording.hpp"
#include "session/snapshot.hpp"
#include "tensors/checks.hpp"
#include "tensors/compare.hpp"
#include "tensors/compute.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ki::session {

using tensors::Call;
using tensors::Operand;

ClaimChecker::ClaimChecker(const ir::Program& program, const ir::Kernel& code, const Options& options)
    : m_program(program), m_code(code), m_options(options), m_claim(code) {}

std::vector<findings::Diagnostic> ClaimChecker::launch(std::span<const runtime::Argument> arguments,
                                                       const RunKernel& run_kernel) const {
    std::optional<Call> call;
    std::string obstacle;
    try {
        call = m_claim.call_for(arguments);
    } catch (const std::runtime_error& error) {
        obstacle = error.what();
    }
    for (std::size_t input = 0; call && input < call->operands().size(); ++input)
        if (call->is_aliased(input)) obstacle = fmt::format("the result overlaps '{}'", operands_of(call->id())[input]);
    const bool is_replacing = m_options.claims == claims::replace;
    if (call && obstacle.empty() && !is_replacing) return verify(*call, arguments, run_kernel);
    const bool is_writable = !arguments[m_claim.result_parameter()].is_read_only;
    if (call && obstacle.empty() && is_writable) {
        std::vector<findings::Diagnostic> found = inspect(*call, m_options.settings.checks);
        for (findings::Diagnostic& finding : found) finding.cause += m_code.name;
        tensors::compute({&*call, 1}, m_options.settings.threads);
        return found;
    }
    run_kernel();
    if (obstacle.empty() || is_replacing) return {};
    return {false_claim("its arguments make no valid call: " + obstacle)};
}

std::vector<findings::Diagnostic> ClaimChecker::verify(const Call& call, std::span<const runtime::Argument> arguments,
                                                       const RunKernel& run_kernel) const {
    std::vector<std::span<std::byte>> operands;
    for (const Operand& operand : call.operands()) operands.emplace_back(operand.data, operand.tensor.span());
    Snapshot snapshot(m_code, arguments, std::move(operands));
    Call twin = call;
    for (std::size_t i = 0; i < call.operands().size(); ++i)
        twin = twin.moved(i, snapshot.copy_of(call.operand(i).data));
    const Operand& result = call.result();
    // The kernel may sum in the result's own type, and the built-in's sums are no worse.
    const std::vector<tensors::Real> tolerances = tolerances_of(twin, result.tensor.type, m_options.settings.threads);
    tensors::compute({&twin, 1}, m_options.settings.threads);
    if (!run_kernel()) return {};

    const tensors::Difference difference = compare(result, twin.result(), [&](std::uint64_t position) {
        return tolerances.empty() ? 0 : 2 * tolerances[position];
    });
    if (difference.count > 0) return {false_claim(difference.text(result.name), difference.count)};
    copy(twin.result(), result);
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const runtime::Argument& buffer = arguments[i];
        if (!m_code.parameters[i].is_pointer() || buffer.data == nullptr || buffer.is_boundless || buffer.size == 0)
            continue;
        const std::byte* const changed =
            std::mismatch(buffer.data, buffer.data + buffer.size, snapshot.copy_of(buffer.data)).first;
        if (changed != buffer.data + buffer.size)
            return {false_claim(
                fmt::format("it also changes byte {} of '{}'", changed - buffer.data, m_code.parameters[i].name))};
    }
    return {};
}

findings::Diagnostic ClaimChecker::false_claim(const std::string& reason, std::uint64_t count) const {
    std::vector<findings::Label> labels;
    for (const ir::Object& object : m_code.objects)
        if (object.parameter == m_claim.result_parameter() && object.declaration != ir::none)
            labels.push_back(report::label_at({m_program, m_code, {}}, object.declaration, "the claimed result"));
    return {.kind = findings::Kind::WrongResult,
            .message =
                fmt::format("kernel {} does not equal {}, as it claims: {}", m_code.name, name(m_claim.id()), reason),
            .count = count,
            .labels = std::move(labels),
            .notes = {{"claim", "equals " + m_code.equal_to},
                      {"help", "mend the kernel or its annotation, or launch it over the whole result"}},
            .cause = findings::cause_of(findings::Kind::WrongResult, {m_code.name, m_code.equal_to})};
}

} // namespace ki::session

#include "backends/emulator.hpp"

#include "backends/backends.hpp"
#include "preludes.hpp"
#include "report/review.hpp"
#include "report/text.hpp"
#include "runtime/compiler.hpp"
#include "runtime/device.hpp"
#include "suite/tensors/tensor_case.hpp"

#include <fmt/format.h>

namespace ki::conformance {

Device Emulator::device() {
    std::set<std::string> features = all_features();
    features.merge(tensor_features());
    return {fmt::format("ki-emu {}, {} engine, sub-groups of {}", KI_EMU_VERSION, name(m_settings.engine),
                        m_settings.sub_group_size),
            opencl_prelude, features, Sizes(3, ir::max_group_size), runtime::max_local_size};
}

std::uint64_t Emulator::compile(const std::string& source) {
    m_kernel.reset();
    m_compilation = runtime::Compiler::installed().compile(runtime::request_for("case.cl", source));
    ir::Kernel kernel = runtime::choose_kernel(m_compilation, "k");
    adjust(kernel);
    m_kernel = std::make_unique<runtime::Kernel>(
        kernel,
        runtime::Settings{
            m_settings.engine, "", m_settings.is_checking ? 0U : 1U, {m_settings.is_checking, m_settings.is_checking}});
    return ir::max_group_size;
}

std::string Emulator::launch(const Launch& launch) {
    if (!m_kernel) throw Refusal("there is no kernel");
    using Unit = runtime::Shape::Unit;
    const ir::Range range = runtime::make_range(
        {launch.unit == Launch::Unit::Groups ? Unit::Groups : Unit::Problem, launch.extent, launch.group_size,
         launch.unit == Launch::Unit::MaskedProblem ? ir::Padding::Masked : ir::Padding::Run,
         m_settings.sub_group_size},
        {});
    std::vector<Argument> given = launch.arguments;
    std::vector<runtime::Argument> arguments;
    for (Argument& argument : given) {
        if (argument.kind == Argument::Kind::Local) arguments.push_back({nullptr, argument.number});
        else if (argument.kind == Argument::Kind::Value)
            arguments.push_back({reinterpret_cast<std::byte*>(argument.bytes.data()), argument.bytes.size()});
        else arguments.push_back({memory_of(argument.number).data(), memory_of(argument.number).size()});
    }
    runtime::Control control;
    const runtime::Outcome outcome = m_kernel->launch(range, arguments, control);
    if (!m_settings.is_checking) return outcome.output;
    std::string findings;
    const report::Subject subject{m_compilation.program, runtime::choose_kernel(m_compilation, "k"), range};
    for (const auto& [finding, diagnostic] :
         report::review(subject, outcome.findings, {}, [](ir::ObjectId, std::uint64_t) { return true; }).reports)
        findings += report::render_text(diagnostic, false);
    if (!findings.empty()) throw Refusal(findings);
    return outcome.output;
}

} // namespace ki::conformance

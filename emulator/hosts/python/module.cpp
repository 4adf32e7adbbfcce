// The extension module beneath python/ki_emu. Its types are in python/ki_emu/lib/_core.pyi.
#include "hosts/python/kernel.hpp"
#include "report/json.hpp"
#include "report/page.hpp"
#include "session/options/table.hpp"
#include "support/error.hpp"
#include "support/install.hpp"

#include <nlohmann/json.hpp>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <future>

namespace py = pybind11;

namespace ki::python {
namespace {

/// Each argument is a SPEC, or an array with its dtype. The launch has a thread of its own, so that Ctrl-C can stop it.
Outcome launch(const Kernel& kernel, const py::list& given, const Flags& sizes) {
    std::vector<py::buffer_info> held;
    std::vector<Argument> arguments;
    for (const py::handle argument : given) {
        if (py::isinstance<py::str>(argument)) {
            arguments.emplace_back(argument.cast<std::string>());
            continue;
        }
        const auto [array, dtype] = argument.cast<std::pair<py::buffer, std::string>>();
        const py::buffer_info& memory = held.emplace_back(array.request());
        arguments.emplace_back(
            Array{{static_cast<std::byte*>(memory.ptr), static_cast<std::size_t>(memory.size * memory.itemsize)},
                  dtype,
                  {memory.shape.begin(), memory.shape.end()},
                  memory.readonly});
    }
    session::Progress progress;
    std::future<Outcome> outcome =
        std::async(std::launch::async, [&] { return kernel.launch(arguments, sizes, progress); });
    const auto has_ended = [&] {
        const py::gil_scoped_release released;
        return outcome.wait_for(std::chrono::milliseconds(50)) == std::future_status::ready;
    };
    while (!has_ended())
        if (!progress.is_interrupted && PyErr_CheckSignals() != 0) progress.stop = progress.is_interrupted = true;
    if (progress.is_interrupted) throw py::error_already_set();
    return outcome.get();
}

/// Without bytes that are not UTF-8, which Python would refuse.
py::str text_of(const std::string& bytes) { return py::bytes(bytes).attr("decode")("utf-8", "replace"); }

} // namespace

PYBIND11_MODULE(_core, module) {
    module.attr("version") = KI_EMU_VERSION;
    module.attr("results_variable") = session::results_variable;
    py::register_exception<BadInput>(module, "BadInput", PyExc_ValueError);
    py::register_exception<Unsupported>(module, "Unsupported", PyExc_NotImplementedError);
    module.def("driver", [] { return py::bytes(support::installed_opencl_driver().string()); });

    py::class_<Outcome>(module, "Outcome")
        .def_property_readonly("output", [](const Outcome& outcome) { return text_of(outcome.output); })
        .def("json",
             [](const Outcome& outcome) { return report::json_text(report::render_with_texts(outcome.summary)); })
        .def("page", [](const Outcome& outcome, std::size_t index) {
            return report::render_page({.findings = {outcome.summary.findings.at(index)}}, "");
        });

    py::class_<Kernel>(module, "Kernel")
        .def(py::init<const std::string&, const std::optional<std::string>&, const Flags&, bool>(),
             py::call_guard<py::gil_scoped_release>())
        .def_property_readonly("signature", [](const Kernel& kernel) { return text_of(ir::signature(kernel.code())); })
        .def_property_readonly("warnings", [](const Kernel& kernel) { return text_of(kernel.warnings()); })
        .def_property_readonly("takes_buffers",
                               [](const Kernel& kernel) {
                                   std::vector<bool> truths;
                                   for (const ir::Parameter& parameter : kernel.code().declared_parameters())
                                       truths.push_back(parameter.is_pointer());
                                   return truths;
                               })
        .def("launch", launch);
}

} // namespace ki::python

#include "hosts/opencl/core/reporter.hpp"

#include "findings/cause.hpp"
#include "hosts/opencl/core/device.hpp"
#include "hosts/opencl/core/program.hpp"
#include "report/picture.hpp"
#include "runtime/cache.hpp"
#include "session/origin/source_finder.hpp"

#include <unistd.h>

namespace ki::opencl {
namespace {

struct Reporter;
std::atomic<Reporter*> started = nullptr;

struct Reporter {
    Reporter() {
        log.on_report = [this](const std::string& text) { add_due(text); };
        started = this;
    }

    void add_due(const std::string& text) {
        const std::scoped_lock lock(callback_mutex);
        if (notified.empty()) return;
        due.emplace_back(Running::current != nullptr ? Running::current->context : nullptr, text);
        are_callbacks_due = true;
    }

    session::ProcessLog log{options()};
    session::CommandOrder order{options(), log, vocabulary().order};
    const pid_t process = getpid();

    const std::filesystem::path cache = runtime::Cache::default_folder();
    std::mutex finder_mutex;
    session::SourceFinder finder{cache.empty() ? cache : cache / "sources"};

    std::mutex callback_mutex;
    std::vector<std::weak_ptr<Context>> notified;
    std::vector<std::pair<const Context*, std::string>> due;
};

/// It is never destroyed, as other threads may run on during exit.
Reporter& reporter() {
    static auto* const only = new Reporter;
    return *only;
}

/// This runs after the program's own destructors, which may still wait and release.
__attribute__((destructor(200))) void finish() {
    Reporter* const own = started;
    if (own == nullptr || own->process != getpid()) return;
    own->order.finish();
    if (options().reports_leaks) report_leaks();
    own->log.finish();
}

bool has_no_file(const ir::CompileRequest& request, const std::string& path) {
    if (path == request.path) return request.language == ir::Language::OpenCl;
    return path.starts_with(header_folder) ||
           std::ranges::any_of(request.linked, [&](const ir::CompileRequest& unit) { return has_no_file(unit, path); });
}

} // namespace

session::ProcessLog& process_log() { return reporter().log; }
session::CommandOrder& command_order() { return reporter().order; }

void report_fault(const HostFault& fault) {
    session::HostStack stack;
    if (fault.stack == nullptr && Running::current == nullptr) {
        stack = session::HostStack::capture();
    } else if (fault.stack == nullptr) {
        Running::current->command->stack.capture_native();
        stack = Running::current->command->stack;
    }
    findings::Diagnostic finding{.kind = fault.kind,
                                 .message = fault.message,
                                 .notes = {{"help", fault.help}},
                                 .cause = findings::cause_of(fault.kind, fault.names)};
    session::add_stacks(finding, fault.stack != nullptr ? *fault.stack : stack, fault.creation);
    if (const auto label = session::label_for(finding.host_stack, "here")) {
        finding.labels.push_back(*label);
        finding.cause += fmt::format("\n{}:{}", label->file, label->line);
    }
    process_log().add_host_fault(std::move(finding), {fault.kernel});
}

void locate_sources(findings::Diagnostic& finding, const ir::Compilation& compilation, const ir::Kernel& kernel,
                    const session::HostStack& creation) {
    report::keep_labels_in_picture(finding);
    std::vector<support::Frame> frames = creation.frames();
    frames.insert(frames.end(), finding.host_stack.begin(), finding.host_stack.end());
    const findings::Subject subject{compilation.program, kernel, {}};
    const std::scoped_lock lock(reporter().finder_mutex);
    for (findings::Label& label : finding.labels)
        if (const std::uint32_t file = subject.file_of(label);
            file != ir::none && has_no_file(compilation.request, label.file))
            reporter().finder.move_home(label, compilation.program.files[file].text, frames);
}

void add_error_callback(const Ref<Context>& context) {
    const std::scoped_lock lock(reporter().callback_mutex);
    std::erase_if(reporter().notified, std::mem_fn(&std::weak_ptr<Context>::expired));
    reporter().notified.push_back(context);
}

void call_error_callbacks() {
    std::unique_lock lock(reporter().callback_mutex);
    are_callbacks_due = false;
    const auto due = std::exchange(reporter().due, {});
    const auto notified = reporter().notified;
    lock.unlock();
    for (const auto& [own, text] : due)
        for (const std::weak_ptr<Context>& any : notified)
            if (const Ref<Context> context = any.lock(); context && (own == nullptr || own == context.get()))
                context->on_error(text.c_str());
}

} // namespace ki::opencl

// The API's native route: the launch, and the built-ins that its work-items call.
#include "session/native.hpp"
#include "exec/ops/half.hpp"
#include "hosts/cpp/convert.hpp"
#include "hosts/cpp/native_worker.hpp"
#include "report/phrases.hpp"
#include "support/text.hpp"

#include <cstdarg>
#include <cstdio>

namespace ki {
namespace {

using cpp::Meeting;
using cpp::NativeWorker;
using ir::Query;

class NativeEngine final : public fiber::SchedulingEngine {
public:
    NativeEngine(cpp::NativeCode& code, const std::function<void()>& work_item)
        : m_code(code), m_work_item(work_item) {}

    std::unique_ptr<engine::Worker> make_worker(const engine::Launch& launch) const override {
        return std::make_unique<NativeWorker>(launch, m_code, m_work_item);
    }

private:
    cpp::NativeCode& m_code;
    const std::function<void()>& m_work_item;
};

[[noreturn, gnu::noinline]] void refuse_outside(const char* intrinsic) {
    throw std::logic_error(std::string("ki::") + intrinsic + " was called outside a kernel");
}

NativeWorker& worker(const char* intrinsic) {
    if (NativeWorker::current() == nullptr) refuse_outside(intrinsic);
    return *NativeWorker::current();
}

void add_call_paths(findings::Diagnostic& diagnostic, const findings::Subject& subject,
                    const findings::Finding& finding, const cpp::NativeCode& code) {
    const auto* divergence = std::get_if<findings::Divergence>(&finding.detail);
    if (divergence == nullptr) return;
    const report::DiagnosticBuilder names(subject, finding.group);
    std::string text;
    for (const findings::Party& party : divergence->parties)
        if (const cpp::CallPath* path = code.path_of(finding.group, party.items[0]))
            text += (text.empty() ? "" : "\n") + names.name(party.items) + ": " + cpp::describe(*path);
    if (!text.empty()) diagnostic.notes.insert(diagnostic.notes.begin(), {"calls", text});
}

} // namespace

result detail::run_native(const launch& launch, const std::function<void()>& work_item, bool is_checked) {
    if (NativeWorker::current() != nullptr) throw std::logic_error("a kernel cannot launch another");
    cpp::NativeCode code;
    const ir::Range range =
        cpp::throwing<std::invalid_argument>([&] { return cpp::make_range(launch, code.kernel()); });
    if (launch.options.varies() && !is_checked)
        throw std::invalid_argument(
            "schedules and more_sub_group_sizes need a compiled kernel, since a native one cannot be repeated");
    ir::Program program;
    session::Verdict verdict =
        session::launch_native({NativeEngine(code, work_item), code.kernel(), range, cpp::NativeCode::max_sites,
                                [&]() -> const ir::Program& { return program = code.finish(); }},
                               launch.options);
    for (session::Report& report : verdict.reports)
        add_call_paths(report.diagnostic, {program, code.kernel(), range, ir::Language::Cpp}, *report.record, code);
    result found;
    cpp::add_verdict(found, std::move(verdict));
    return found;
}

} // namespace ki

using namespace ki;
using detail::call_site;

std::size_t ki_builtin_get_global_id(unsigned dimension) {
    return worker("get_global_id").ask(Query::GlobalId, dimension);
}
std::size_t ki_builtin_get_local_id(unsigned dimension) {
    return worker("get_local_id").ask(Query::LocalId, dimension);
}
std::size_t ki_builtin_get_group_id(unsigned dimension) {
    return worker("get_group_id").ask(Query::GroupId, dimension);
}
std::size_t ki_builtin_get_global_size(unsigned dimension) {
    return worker("get_global_size").ask(Query::GlobalSize, dimension);
}
std::size_t ki_builtin_get_local_size(unsigned dimension) {
    return worker("get_local_size").ask(Query::LocalSize, dimension);
}
std::size_t ki_builtin_get_num_groups(unsigned dimension) {
    return worker("get_num_groups").ask(Query::NumGroups, dimension);
}
std::size_t ki_builtin_get_problem_size(unsigned dimension) {
    return worker("ndrange_size").ask(Query::ProblemSize, dimension);
}
std::size_t ki_builtin_get_problem_group_size(unsigned dimension) {
    return worker("group_size").ask(Query::ProblemGroupSize, dimension);
}
unsigned ki_builtin_get_present_count() {
    return static_cast<unsigned>(worker("groupreduce").ask(Query::PresentCount, 0));
}
unsigned ki_builtin_get_present_rank() {
    return static_cast<unsigned>(worker("groupreduce").ask(Query::PresentRank, 0));
}
unsigned ki_builtin_get_max_sub_group_size() {
    return static_cast<unsigned>(worker("get_max_sub_group_size").ask(Query::SubGroupSize, 0));
}

void ki_builtin_barrier(unsigned flags, call_site site) { worker(site.name).meet(Meeting::Barrier, site, {flags}); }
void ki_builtin_sub_group_barrier(unsigned flags, call_site site) {
    worker(site.name).meet(Meeting::SubGroupBarrier, site, {flags});
}
std::uint64_t ki_builtin_ballot(int truth, call_site site) {
    return worker(site.name).meet(Meeting::Ballot, site, {}, truth != 0 ? 1 : 0);
}

std::uint64_t ki_builtin_shfl_64(std::uint64_t value, unsigned source, unsigned uniform, call_site site) {
    return worker(site.name).meet(Meeting::Shuffle, site, {uniform, source}, value);
}

std::uint32_t ki_builtin_shfl(std::uint32_t value, unsigned source, unsigned uniform, call_site site) {
    return static_cast<std::uint32_t>(ki_builtin_shfl_64(value, source, uniform, site));
}

void* ki_builtin_local(std::size_t element_size, std::size_t count, const void* tag, call_site site) {
    std::size_t size = 0;
    if (__builtin_mul_overflow(element_size, count, &size)) size = SIZE_MAX;
    return worker(site.name == nullptr ? "localmemory" : site.name).local_memory(size, tag, site);
}

int ki_builtin_printf(const char* format, ...) {
    std::va_list arguments;
    va_start(arguments, format);
    char* formatted = nullptr;
    const int size = vasprintf(&formatted, format, arguments);
    va_end(arguments);
    if (size < 0) throw std::bad_alloc();
    const std::unique_ptr<char, void (*)(void*)> text(formatted, std::free);
    if (NativeWorker* current = NativeWorker::current()) current->print(text.get());
    else std::fputs(text.get(), stdout);
    return 0;
}

float ki_builtin_from_half(std::uint32_t bits) { return ops::from_half(bits); }
std::uint32_t ki_builtin_to_half(float value) { return ops::to_half(value); }
std::uint32_t ki_builtin_to_half_64(double value) { return ops::to_half(value); }

void ki_builtin_bad_index(std::size_t index, std::size_t extent, call_site site) {
    NativeWorker* current = NativeWorker::current();
    if (current == nullptr)
        throw std::out_of_range("index " + std::to_string(static_cast<std::ptrdiff_t>(index)) +
                                " in a dimension that has " + support::counted(extent, "element"));
    current->bad_index(index, extent, site);
}

void ki_builtin_use_element(const detail::element_use& use, const call_site& site) {
    if (NativeWorker* current = NativeWorker::current()) current->use_element(use, site);
}

void ki_builtin_begin_atomic(const void* target) {
    if (NativeWorker* current = NativeWorker::current()) current->begin_atomic(target);
}

void ki_builtin_end_atomic(std::size_t size, detail::atomic_effect effect) {
    if (NativeWorker* current = NativeWorker::current()) current->end_atomic(size, effect);
}

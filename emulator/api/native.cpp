// The API's native route: the launch, and the built-ins that its work-items call.
#include "api/native_worker.hpp"
#include "api/shapes.hpp"
#include "ops/half.hpp"
#include "report/phrases.hpp"

#include <cstdarg>
#include <cstdio>

namespace ki {
namespace {

using api::Meeting;
using api::NativeWorker;
using ir::Query;

class NativeEngine final : public fiber::SchedulingEngine {
public:
    NativeEngine(api::NativeCode& code, const std::function<void()>& work_item)
        : m_code(code), m_work_item(work_item) {}

    std::unique_ptr<engine::Worker> make_worker(const engine::Launch& launch) const override {
        return std::make_unique<NativeWorker>(launch, m_code, m_work_item);
    }

private:
    api::NativeCode& m_code;
    const std::function<void()>& m_work_item;
};

[[noreturn, gnu::noinline]] void refuse_outside(const char* intrinsic) {
    throw std::logic_error(std::string("ki::") + intrinsic + " was called outside a kernel");
}

NativeWorker& worker(const char* intrinsic) {
    if (NativeWorker::current() == nullptr) refuse_outside(intrinsic);
    return *NativeWorker::current();
}

check::RacePlan::ForLaunch plan_for_any_kernel() {
    check::Means means{.has_atomic_order = {true, true}, .has_sub_group_barriers = true};
    means.reaches.set(static_cast<std::size_t>(ir::Reach::Device));
    return {.means = means};
}

void add_call_paths(report::Diagnostic& diagnostic, const report::Subject& subject, const report::Finding& finding,
                    const api::NativeCode& code) {
    const auto* divergence = std::get_if<report::Divergence>(&finding.detail);
    if (divergence == nullptr) return;
    const report::Draft names(subject, finding.group, "", 0);
    std::string text;
    for (const report::Party& party : divergence->parties)
        if (const api::CallPath* path = code.path_of(finding.group, party.items[0]))
            text += (text.empty() ? "" : "\n") + names.name(party.items) + ": " + api::describe(*path);
    if (!text.empty()) diagnostic.notes.insert(diagnostic.notes.begin(), {"calls", text});
}

} // namespace

result detail::run_native(const launch& launch, const std::function<void()>& work_item) {
    if (NativeWorker::current() != nullptr) throw std::logic_error("a kernel cannot launch another");
    const ir::Range range = api::throwing<std::invalid_argument>([&] { return api::make_range(launch); });
    api::NativeCode code;
    runtime::Control control;
    engine::Launch shared{.kernel = code.kernel(),
                          .range = range,
                          .stop = control.stop,
                          .schedule = {launch.options.seed, launch.options.seed != 0}};
    std::optional<check::SharedRaces> races;
    if (launch.options.check_races)
        shared.races = &races.emplace(range, api::NativeCode::max_sites, plan_for_any_kernel());
    runtime::Outcome outcome =
        runtime::run_groups(NativeEngine(code, work_item), shared, launch.options.threads, control);
    result found{.output = std::move(outcome.output)};
    if (outcome.findings.empty()) return found;
    const ir::Program program = code.finish();
    const report::Subject subject{program, code.kernel(), range, ir::Language::Cpp};
    for (auto& [finding, diagnostic] :
         report::review(subject, outcome.findings, api::suppressions_of(launch.options)).reports) {
        add_call_paths(diagnostic, subject, *finding, code);
        found.findings.push_back(api::make_finding(diagnostic));
    }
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
                                " in a dimension that has " + report::counted(extent, "element"));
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

#include "hosts/cpp/native_worker.hpp"

#include "runtime/compiler.hpp"
#include "runtime/device.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

#include <cstring>

namespace ki::cpp {
namespace {

constexpr unsigned polls_per_turn = 8;

/// Unwinds an item of a group that cannot go on. It is no std::exception, so that handlers of those let it pass.
struct Dismissal {};

} // namespace

ir::SiteId NativeCode::site_of(const detail::call_site& site) {
    const std::scoped_lock lock(m_mutex);
    const std::source_location& position = site.position;
    const auto [entry, is_new] =
        m_sites.try_emplace({position.file_name(), position.line(), position.column()}, m_kernel.sites.size());
    if (is_new) {
        if (m_kernel.sites.size() == max_sites)
            throw std::length_error("a native kernel may use ki in up to " + std::to_string(max_sites) + " places");
        auto file = std::ranges::find(m_files, position.file_name());
        if (file == m_files.end()) file = m_files.emplace(file, position.file_name());
        m_kernel.sites.push_back(
            {static_cast<std::uint32_t>(file - m_files.begin()), position.line(), position.column()});
    }
    return entry->second;
}

const ir::Barrier& NativeCode::barrier_at(const detail::call_site& site, Meeting meeting) {
    const std::scoped_lock lock(m_mutex);
    constexpr std::array collectives{ir::Collective::None, ir::Collective::None, ir::Collective::Shuffle,
                                     ir::Collective::Ballot};
    const std::string name = site.name;
    const ir::Barrier barrier{.site = site_of(site),
                              .name = name.ends_with("barrier") ? "" : name,
                              .scope = meeting == Meeting::Barrier ? ir::Scope::Group : ir::Scope::SubGroup,
                              .arguments = 1,
                              .collective = collectives.at(static_cast<std::size_t>(meeting)),
                              .is_fence = meeting <= Meeting::SubGroupBarrier};
    return m_barriers.try_emplace({barrier.site, meeting}, barrier).first->second;
}

void NativeCode::note_path(std::uint64_t group, std::uint32_t item, CallPath path) {
    const std::scoped_lock lock(m_mutex);
    m_paths[{group, item}] = std::move(path);
}

const CallPath* NativeCode::path_of(std::uint64_t group, std::uint32_t item) const {
    const auto found = m_paths.find({group, item});
    return found == m_paths.end() ? nullptr : &found->second;
}

ir::Program NativeCode::finish() {
    ir::Program program;
    for (const std::string& path : m_files)
        program.files.push_back({path, std::filesystem::is_regular_file(path) ? support::read_text(path) : ""});
    // Compilers differ in the column that they give a call.
    for (ir::Site& site : m_kernel.sites) {
        const std::vector<std::string_view> lines = support::lines_of(program.files[site.file].text);
        const std::string_view line = site.line - 1 < lines.size() ? lines[site.line - 1] : "";
        const std::size_t indent = std::min(line.find_first_not_of(" \t"), line.size());
        site.column = static_cast<std::uint32_t>(indent + 1);
        site.length = static_cast<std::uint32_t>(line.size() - indent);
    }
    return program;
}

NativeWorker::NativeWorker(const engine::Launch& launch, NativeCode& code, const std::function<void()>& work_item)
    : Scheduler(launch, 1), m_code(code), m_work_item(work_item) {
    if (check::RaceDetector* detector = m_observer.races()) m_accesses.emplace(*detector, code.structs());
}

void NativeWorker::run_item(std::uint32_t item) {
    static const ir::Terminator end;
    struct Scope {
        ~Scope() { running = nullptr; }
    } const scope;
    running = this;
    m_item = item;
    try {
        m_work_item();
        if (m_accesses) m_accesses->settle(item);
        m_rendezvous.leave(item, end);
    } catch (const Dismissal&) {
        // The rendezvous knows where the item was.
        if (m_accesses) m_accesses->forget();
    } catch (...) {
        if (m_accesses) m_accesses->forget();
        throw;
    }
}

void NativeWorker::on_meeting(bool is_start) {
    if (!is_start) return;
    for (const LocalArray& array : m_local) std::memset(array.bytes.get(), 0, array.size);
}

template <class Suspend> void NativeWorker::suspended(const ir::Barrier* barrier, Suspend suspend) {
    // A destructor that runs while an item unwinds has no one left to wait for.
    if (is_dismissed() && std::uncaught_exceptions() > 0) return;
    const std::uint32_t item = m_item;
    if (m_accesses) m_accesses->settle(item);
    running = nullptr;
    const bool goes_on = !is_dismissed() && suspend(item);
    running = this;
    m_item = item;
    if (!goes_on) unwind(barrier);
}

[[gnu::noinline]] void NativeWorker::unwind(const ir::Barrier* barrier) {
    if (barrier != nullptr && std::ranges::find(m_traced, barrier) == m_traced.end()) {
        m_traced.push_back(barrier);
        const ir::Index groups = m_launch.range.groups();
        m_code.note_path(m_group.id[0] + (groups[0] * (m_group.id[1] + (groups[1] * m_group.id[2]))), m_item,
                         support::capture_native_stack());
    }
    throw Dismissal{};
}

[[gnu::noinline]] void NativeWorker::look_up(Meeting meeting, const detail::call_site& site) {
    const Key key{site.position.file_name(), site.position.line(), site.position.column(), meeting};
    auto known = std::ranges::find(m_barriers, key, [](const auto& entry) -> const Key& { return entry.first; });
    if (known == m_barriers.end()) known = m_barriers.insert(known, {key, &m_code.barrier_at(site, meeting)});
    m_latest = *known;
}

[[gnu::flatten]] std::uint64_t NativeWorker::meet(Meeting meeting, detail::call_site site, Lanes lanes,
                                                  std::uint64_t value) {
    const Key& latest = m_latest.first;
    if (latest.line != site.position.line() || latest.column != site.position.column() ||
        latest.tag != site.position.file_name() || latest.meeting != meeting)
        look_up(meeting, site);
    const ir::Barrier& barrier = *m_latest.second;
    const bool has_result = barrier.collective != ir::Collective::None;
    if (has_result) {
        m_rendezvous.exchange().values[m_item] = value;
        m_rendezvous.exchange().sources[m_item] = lanes.source;
    }
    suspended(&barrier, [&](std::uint32_t item) { return wait(item, barrier, {&lanes.uniform, 1}); });
    return has_result ? m_rendezvous.exchange().results[m_item] : 0;
}

std::optional<ir::Space> NativeWorker::space_of(const void* address) const {
    const auto place = reinterpret_cast<std::uintptr_t>(address);
    if (is_on_stack_of(m_item, address)) return std::nullopt;
    const auto holds = [&](const LocalArray& array) {
        return place - reinterpret_cast<std::uintptr_t>(array.bytes.get()) < array.size;
    };
    return std::ranges::any_of(m_local, holds) ? ir::Space::Local : ir::Space::Global;
}

void NativeWorker::use_element(const detail::element_use& use, const detail::call_site& site) {
    const std::optional<ir::Space> space = m_accesses ? space_of(use.start) : std::nullopt;
    if (!space) return;
    const Key key{site.position.file_name(), site.position.line(), site.position.column(), {}};
    auto& known = m_known_sites[((7 * key.line) + key.column) % m_known_sites.size()];
    if (known.first != key) known = {key, m_code.site_of(site)};
    m_accesses->hand_out(m_item, use, *space, known.second);
}

void NativeWorker::begin_atomic(const void* target) {
    static const engine::BackEdge somewhere;
    // The atomic's own reference has to be told apart before the item's others are settled.
    const std::optional<NativeAccesses::Element> claimed = m_accesses ? m_accesses->claim(target) : std::nullopt;
    if (++m_polls % polls_per_turn == 0)
        suspended(nullptr, [&](std::uint32_t item) { return end_turn(item, somewhere); });
    if (m_accesses) m_accesses->begin_atomic(m_item, target, space_of(target).value_or(ir::Space::Local), claimed);
}

void NativeWorker::end_atomic(std::size_t size, detail::atomic_effect effect) {
    if (m_accesses) m_accesses->end_atomic(m_item, size, effect);
}

void* NativeWorker::local_memory(std::uint64_t size, const void* tag, const detail::call_site& site) {
    const Key key{tag, site.position.line(), site.position.column(), {}};
    std::uint64_t total = size;
    for (const LocalArray& array : m_local) {
        if (array.key == key && array.file == site.position.file_name()) return array.bytes.get();
        total += array.size;
    }
    if (std::max(size, total) > runtime::max_local_size)
        throw std::invalid_argument("the kernel needs more than the limit of " +
                                    std::to_string(runtime::max_local_size) + " bytes of local memory");
    auto* bytes = static_cast<std::byte*>(operator new(size, std::align_val_t{memory::Bytes::alignment}));
    m_local.push_back({key, site.position.file_name(), size, {bytes, {}}});
    return std::memset(bytes, 0, size);
}

void NativeWorker::bad_index(std::uint64_t index, std::uint64_t extent, const detail::call_site& site) {
    report_fault(m_item, {ir::Rule::Index, m_code.site_of(site), ir::none, static_cast<std::int64_t>(index), extent});
}

void NativeWorker::print(std::string text) {
    if (!m_log.is_output_full()) m_log.print(m_item, std::move(text));
}

} // namespace ki::cpp

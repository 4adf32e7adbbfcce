#include "runtime/device.hpp"

#include "ir/error.hpp"
#include "ir/program.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <map>
#include <mutex>
#include <optional>

namespace ki::runtime {
namespace {

bool volume_exceeds(const ir::Index& size, std::uint64_t limit) {
    return static_cast<double>(size[0]) * static_cast<double>(size[1]) * static_cast<double>(size[2]) >
           static_cast<double>(limit);
}

/// Arenas are kept, since making one takes longer than a small launch.
tbb::task_arena& arena_for(unsigned threads) {
    static std::mutex mutex;
    static std::optional<tbb::global_control> oversubscription;
    static std::map<unsigned, tbb::task_arena> arenas;
    const std::scoped_lock lock(mutex);
    if (threads > default_threads() && !oversubscription)
        oversubscription.emplace(tbb::global_control::max_allowed_parallelism, max_threads);
    return arenas.try_emplace(threads, static_cast<int>(threads)).first->second;
}

} // namespace

unsigned default_threads() {
    static const auto count = static_cast<unsigned>(tbb::info::default_concurrency());
    return count;
}

void check_range(const ir::Range& range) {
    const auto text = [&](const ir::Index& size) {
        return fmt::format("{}", fmt::join(size.begin(), size.begin() + range.dimensions, " x "));
    };
    if (std::ranges::count(range.group_size, 0) != 0)
        throw BadInput("a group of " + text(range.group_size) + " work-items is empty");
    if (volume_exceeds(range.group_size, ir::max_group_size))
        throw Unsupported(fmt::format("a group of {} work-items is larger than the limit of {}", text(range.group_size),
                                      ir::max_group_size));
    if (volume_exceeds(range.global_size, max_items))
        throw Unsupported(fmt::format("a launch of {} work-items is larger than the limit of {}",
                                      text(range.global_size), max_items));
}

ir::Index choose_group_size(const ir::Index& global_size) {
    constexpr std::uint64_t usual = 256;
    constexpr std::uint64_t worthwhile = 16;
    ir::Index size{1, 1, 1};
    for (unsigned d = 0; d < 3; ++d) {
        size[d] = std::max<std::uint64_t>(1, std::min(global_size[d], usual / ir::volume(size)));
        while (global_size[d] % size[d] != 0) --size[d];
    }
    if (ir::volume(size) < worthwhile && global_size[0] > usual) return {usual, 1, 1};
    return size;
}

void run_on_threads(unsigned count, const std::function<void(unsigned)>& task) {
    if (count <= 1) {
        task(0);
        return;
    }
    arena_for(count).execute([&] {
        tbb::task_group group;
        for (unsigned index = 1; index < count; ++index) group.run([&task, index] { task(index); });
        group.run_and_wait([&task] { task(0); });
    });
}

} // namespace ki::runtime

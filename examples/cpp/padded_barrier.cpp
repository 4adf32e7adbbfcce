// Thirteen elements in groups of eight leave three padding items. With `--padding exit` they are guarded as a whole
// and skip the barrier, which diverges. The fix is the default, `--padding masked`: they do nothing, yet count as
// present at every barrier.
// run: --ndrange 13 --group-size 8 --padding exit --arg data=iota:13
// expect: barrier-divergence
#include <ki/ki.hpp>

void subtract_first(ki::view<int> data) {
    const auto first = ki::localmemory<int, 1>();
    const std::size_t i = ki::global_linear_index();
    if (ki::local_linear_index() == 0) first[0] = data[i];
    ki::barrier();
    data[i] -= first[0];
}

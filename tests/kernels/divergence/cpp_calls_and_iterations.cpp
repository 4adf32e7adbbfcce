// about: As bytecode, C++ gets the whole identity of a barrier: here the lambda is called from two places.
// run: --groups 1 --group-size 4 --arg out=zeros:2x2
// expect: barrier-divergence
#include <ki/ki.hpp>

template <class Work> void then_wait(Work work) {
    work();
    ki::barrier(); //~
}

void both_arms(ki::view<int, 2> out) {
    const auto i = ki::get_local_id().x;
    const auto work = [&] { out[i] = 1; };
    if (i == 3) return;
    if (i < 2) then_wait(work);
    else then_wait(work);
}

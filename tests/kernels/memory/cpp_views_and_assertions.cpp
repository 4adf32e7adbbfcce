// about: A local array is named after its variable, and a failed check of the standard library is a finding.
// run: --groups 1 --group-size 4 --arg out=zeros:4
// expect: out-of-bounds, unreachable-code
#include <ki/ki.hpp>

#include <array>

auto overrun = [](int* out) {
    auto tile = ki::localmemory<int, 3, 2>();
    const auto i = ki::get_local_id().x;
    tile(i, 0) = 1; //~
    const std::array<int, 3> table{1, 2, 3};
    out[i] = table.at(i);
};

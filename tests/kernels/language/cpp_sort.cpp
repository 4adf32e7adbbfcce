// run: --group-size 1 --arg out=zeros:6
// result: out=0,39,39,0,2,0
#include <ki/ki.hpp>

#include <algorithm>
#include <array>
#include <functional>

constexpr int least() {
    std::array list{3, 2, 4};
    std::sort(list.begin(), list.end());
    return list[0];
}

void sorts(int* out) {
    std::array<int, 40> list{};
    for (int i = 0; i < 40; ++i) list[i] = i * 7 % 40;
    std::ranges::sort(list);
    out[0] = list.front();
    out[1] = list.back();
    std::sort(list.data(), list.data() + 40, std::greater{});
    out[2] = list.front();
    out[3] = list.back();
    static_assert(least() == 2);
    out[4] = least();
    out[5] = static_cast<int>(list.end() - std::is_sorted_until(list.begin(), list.end(), std::greater{}));
}

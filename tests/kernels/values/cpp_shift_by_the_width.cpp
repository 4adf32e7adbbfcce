// about: A rotation by zero shifts the other half by 32, which C++ leaves undefined.
// run: --group-size 4 --arg data=1,2,3,4
// expect: invalid-shift
#include <ki/ki.hpp>

void rotate(unsigned* data) {
    const auto i = static_cast<unsigned>(ki::get_local_id().x);
    data[i] = (data[i] << i) | (data[i] >> (32 - i)); //~
}

// about: Bit-fields are set one by one, and a padded struct goes through registers, a shuffle and an optional.
// run: --group-size 2 --arg flags=uninit:2 --arg entries=uninit:2 --arg out=zeros:2
// expect: clean
// result: out=14,3
#include <ki/ki.hpp>

#include <optional>

struct Flags {
    unsigned low : 3;
    unsigned high : 9;
};
struct Entry {
    char tag;
    int amount;
};

static Entry make(int amount) {
    Entry entry;
    entry.tag = 1;
    entry.amount = amount;
    return entry;
}

void bit_fields_and_small_structs(Flags* flags, Entry* entries, int* out) {
    const int id = static_cast<int>(ki::get_local_id().x);
    flags[id].low = 2;
    std::optional<int> extra;
    if (id == 0) extra = 1;
    entries[id] = ki::shfl_xor(make(10 * id), 1);
    out[id] = static_cast<int>(flags[id].low) + entries[id].tag + entries[id].amount + extra.value_or(0);
}

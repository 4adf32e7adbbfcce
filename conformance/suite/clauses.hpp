// The rules that a back end has to keep. A case's id starts with its clause's name.
#pragma once

#include <array>
#include <string_view>

namespace ki::conformance {

struct Clause {
    std::string_view number;
    std::string_view name;
    std::string_view rule;
};

inline constexpr std::array clauses{
    Clause{"1.1", "launch/items", "Each item of each group runs the kernel once."},
    Clause{"1.2", "launch/arguments",
           "Buffers and values of every type arrive unchanged, and each item has its own copy of a value."},
    Clause{"1.3", "launch/order", "A launch sees all that the launches before it wrote."},
    Clause{"1.4", "launch/empty", "A launch without groups does nothing, and is no error."},
    Clause{
        "1.5", "launch/errors",
        "An empty or too large group, or a fourth dimension, is an error that runs nothing and harms no later launch."},
    Clause{"2.1", "limits/group", "A group as large as the kernel's limit runs."},
    Clause{"2.2", "limits/local", "A group can use the local memory that the device reports, less 1 KiB."},
    Clause{"2.3", "limits/groups", "The first dimension can have more than 65,536 groups."},
    Clause{"3.1", "index/ids",
           "Ids count from 0 in each dimension, and a global id is the group's id times its size plus the local id."},
    Clause{"3.2", "index/sizes", "The sizes and the number of groups are those of the launch."},
    Clause{"3.3", "index/unused", "A dimension that the launch leaves out has the id 0 and the size 1."},
    Clause{"4.1", "local/static", "The items of a group share a local array."},
    Clause{"4.2", "local/sized", "They also share one whose size the launch gives."},
    Clause{"4.3", "local/distinct", "Two local arrays never overlap, even with one type and size."},
    Clause{"4.4", "local/per-group", "Each group has local arrays of its own."},
    Clause{"4.5", "local/lifetime", "A local array keeps its contents until the group ends."},
    Clause{"5.1", "barrier/local", "A barrier orders the group's accesses to local memory."},
    Clause{"5.2", "barrier/global", "A barrier orders the group's accesses to global memory."},
    Clause{"6.1", "flow/branches", "A barrier works in a branch that the whole group takes."},
    Clause{"6.2", "flow/loops", "A barrier works in a loop that the whole group runs equally often."},
    Clause{
        "6.3", "flow/ragged",
        "A barrier works in a loop whose length differs between items, if it lies only in iterations that all share."},
    Clause{"6.4", "flow/jumps",
           "A barrier works beside a break, continue, goto or return that the whole group takes, or that has no "
           "barrier after it."},
    Clause{"6.5", "flow/calls", "A barrier works in a function that the whole group calls."},
    Clause{"6.6", "flow/rejoin", "Items may go different ways between two barriers."},
    Clause{"6.7", "flow/plain", "Branches and loops without a barrier mean what they mean in C."},
    Clause{"7.1", "private/values", "An item's variables keep their values across barriers."},
    Clause{"7.2", "private/memory", "So do its arrays and structs, and pointers to them."},
    Clause{"8.1", "padding/rounded",
           "An ndrange is rounded up to whole groups in each dimension, and the added items run."},
    Clause{"8.2", "padding/guarded", "Added items that skip the work still take part in barriers."},
    Clause{"8.3", "padding/masked", "Masked items do nothing, and hold up no barrier."},
    Clause{"9.1", "atomic/global", "No atomic update of global memory is lost, whichever groups make them."},
    Clause{"9.2", "atomic/local", "No atomic update of local memory is lost."},
    Clause{"9.3", "atomic/old", "An atomic returns the value that it replaced."},
    Clause{"9.4", "atomic/compare", "A compare-exchange stores only if it finds the expected value."},
    Clause{"10.1", "sub-group/queries", "Each item is one lane of one sub-group, and the queries agree on that."},
    Clause{"10.2", "sub-group/barrier",
           "A sub-group barrier orders the sub-group's accesses to local and global memory."},
    Clause{"10.3", "sub-group/votes", "A vote covers exactly the items of the sub-group; bit 0 of a ballot is lane 0."},
    Clause{"10.4", "sub-group/reduce", "Reductions and scans combine the sub-group's values by lane."},
    Clause{"10.5", "sub-group/independent", "One sub-group can run a collective that the others skip."},
    Clause{"11.1", "shuffle/lane", "A shuffle gives all the bits of the lane that it names, if that has an item."},
    Clause{"11.2", "shuffle/relative", "So does one that counts down or up from the item's own lane."},
    Clause{"11.3", "shuffle/xor", "So does one that flips bits of the item's own lane."},
    Clause{"12.1", "reduce/group", "A group reduction gives every item the result over the whole group, of any size."},
    Clause{"13.1", "print/lines",
           "Each item's printing appears once, in the item's own order, by the end of the launch."},
    Clause{"14.1", "float/half", "Half arithmetic and conversions round to nearest."},
    Clause{"14.2", "float/single", "Float arithmetic rounds to nearest, and functions keep OpenCL's error bounds."},
    Clause{"14.3", "float/double", "The same holds for double."},
    Clause{"15.1", "tensor/memory", "A tensor with a known layout is a buffer too, with all its bytes."},
    Clause{"15.2", "tensor/views", "A view is a tensor in its parent's memory, from its origin on."},
    Clause{"15.3", "tensor/transfers",
           "An import, export or copy moves a region by coordinates, between any layouts, and nothing else."},
    Clause{"15.4", "tensor/errors",
           "An empty shape, or a layout that gives no place of its own to each element, is an error."},
    Clause{"16.1", "product/values", "A matmul gives the product, with sums at least as wide as its result."},
    Clause{"16.2", "product/layouts",
           "It does so for each batch, in any layouts, with either factor transposed, and leaves gaps alone."},
    Clause{"16.3", "product/gemm",
           "A GEMM gives alpha times the product plus beta times c_in, which may be its result."},
    Clause{"16.4", "product/bound", "A device that accepts an error bound keeps it for each element."},
    Clause{"16.5", "product/repeatable", "The same inputs give the same bits."},
    Clause{"17.1", "element/leaky-relu", "A leaky ReLU multiplies the negative elements by its coefficient."},
    Clause{"17.2", "element/convert", "A conversion keeps each value that both types hold."},
    Clause{"17.3", "element/set-rows", "set_rows gives its data with the indexed rows replaced."},
    Clause{"18.1", "built-in/errors", "Shapes, types or attributes that do not go together are an error."},
    Clause{"19.1", "commands/replay",
           "A command buffer runs its commands in the order of their sync points, each time it is enqueued."},
    Clause{"19.2", "commands/fusion", "Whatever it fuses, every tensor ends as if each command had run alone."},
    Clause{"20.1", "litmus/message-passing",
           "What comes before a release is seen after an acquire that reads from it."},
    Clause{"20.2", "litmus/coherence", "All items see the writes to one atomic in one order, which never goes back."},
    Clause{"20.3", "litmus/atomicity", "No write comes between the read and the write of an atomic update."},
    Clause{"20.4", "litmus/barrier", "A barrier orders relaxed atomics too."},
    Clause{"20.5", "litmus/total-order", "All items see sequentially consistent atomics and fences in one order."},
    Clause{"20.6", "litmus/progress", "A wait that gives up ends. Whether it has to give up is the back end's choice."},
};

/// The one that a case's id starts with, or null.
inline const Clause* clause_of(std::string_view id) {
    for (const Clause& clause : clauses)
        if (id.starts_with(clause.name) && id.substr(clause.name.size()).starts_with('/')) return &clause;
    return nullptr;
}

} // namespace ki::conformance

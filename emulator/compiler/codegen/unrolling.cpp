#include "compiler/codegen/unrolling.hpp"

namespace ki::codegen {

std::vector<bool> choose_unrolled_loops(const Analysis& analysis) {
    constexpr std::uint64_t max_length = 256;
    constexpr std::uint64_t max_length_with_arrays = 3072;
    struct Body {
        std::uint64_t length = 0;
        bool has_arrays = false;
        bool must_stay = false;
    };
    const ir::Kernel& kernel = analysis.kernel;
    std::vector<Body> bodies(kernel.blocks.size());
    std::vector<bool> is_unrolled(kernel.blocks.size());
    // Going backwards comes to a loop's first block after all that it holds.
    for (auto id = static_cast<ir::BlockId>(kernel.blocks.size()); id-- > 0;) {
        const ir::BlockId loop = analysis.loops.around(id);
        if (loop == ir::none || !analysis.flow.is_reached(id)) continue;
        Body& body = bodies[loop];
        body.must_stay |= group_barrier_of(kernel, id) != nullptr;
        for (const ir::Instruction& instruction : kernel.blocks[id].instructions) {
            ++body.length;
            if (!ir::is_access(instruction.op)) continue;
            const ir::ObjectId object = kernel.accesses[instruction.detail].object;
            body.has_arrays |= object != ir::none && kernel.objects[object].space == ir::Space::Private;
            if ((analysis.request.access_flags[instruction.detail] & ir::native::is_watched) != 0) body.length += 32;
        }
        if (loop != id) continue;
        const std::optional<unsigned> trips = analysis.trip_count(loop);
        is_unrolled[loop] =
            trips && !body.must_stay && *trips * body.length <= (body.has_arrays ? max_length_with_arrays : max_length);
        if (const ir::BlockId parent = analysis.loops.parent(loop); parent != ir::none) {
            bodies[parent].length += body.length * (is_unrolled[loop] ? *trips : 1);
            bodies[parent].has_arrays |= body.has_arrays;
            bodies[parent].must_stay |= !is_unrolled[loop];
        }
    }
    return is_unrolled;
}

} // namespace ki::codegen

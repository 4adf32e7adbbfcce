#include "exec/native/obstacles.hpp"

#include "ir/native.hpp"

namespace ki::native {

using ir::Op;

std::string_view obstacle_in(const check::Prepared& prepared, const ir::Instruction& instruction) {
    const ir::Kernel& kernel = prepared.code;
    if (instruction.op == Op::Print) return "printf";
    if (instruction.op == Op::Issue || instruction.op == Op::Await) return "an async copy";
    if (instruction.op == Op::Barrier) {
        const ir::Barrier& barrier = kernel.barriers[instruction.detail];
        if (barrier.scope == ir::Scope::Named) return "a named barrier";
        return barrier.keys() > ir::native::max_keys ? "a barrier in so many loops" : "";
    }
    if (!ir::is_access(instruction.op)) return {};
    const ir::Access& access = kernel.accesses[instruction.detail];
    const ir::Object* const object = access.object == ir::none ? nullptr : &kernel.objects[access.object];
    const bool is_atomic = instruction.op == Op::Atomic;
    if (object != nullptr && object->space == ir::Space::Private) return is_atomic ? "a private atomic" : "";
    const bool is_volatile_read = instruction.op == Op::Load && access.is_volatile;
    if ((is_atomic || is_volatile_read) && prepared.waits.is_poll(instruction.detail))
        return "a loop that waits for other items";
    // Such code often counts on lock step, which only the race checker would notice the lack of.
    if (is_volatile_read && !prepared.races) return "a volatile read without the race checker";
    if (is_atomic && (access.atomic == ir::AtomicOp::FloatMin || access.atomic == ir::AtomicOp::FloatMax))
        return "an atomic minimum or maximum of floats";
    const bool needs_image_fence = object != nullptr && memory::region_for(kernel, access.object, {}).needs_image_fence;
    return needs_image_fence && prepared.races ? "a read_write image with the race checker" : "";
}

std::vector<findings::Obstacle> find_obstacles(const check::Prepared& prepared) {
    std::vector<findings::Obstacle> obstacles;
    for (const ir::Block& block : prepared.code.blocks)
        for (const ir::Instruction& instruction : block.instructions)
            if (const std::string_view what = obstacle_in(prepared, instruction); !what.empty())
                obstacles.push_back({instruction.site, what});
    return obstacles;
}

} // namespace ki::native

#include "backends/defects.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace ki::conformance {
namespace {

using ir::Op;
using ir::Type;
using ir::ValueId;

/// Appends instructions to a list.
struct Writer {
    ir::Kernel& kernel;
    std::vector<ir::Instruction> code;

    ValueId fresh(Type type) {
        kernel.value_types.push_back(type);
        return static_cast<ValueId>(kernel.value_types.size() - 1);
    }

    ValueId constant(std::uint32_t bits) {
        return kernel.presets.emplace_back(ir::Preset{.value = fresh(Type::I32), .bits = bits}).value;
    }

    ValueId add(Op op, Type type, std::vector<ValueId> operands, std::size_t detail = 0) {
        return code
            .emplace_back(ir::Instruction{
                op, type, {fresh(ir::result_type(op, type))}, std::move(operands), static_cast<std::uint32_t>(detail)})
            .results[0];
    }

    ValueId of_first_item(ValueId value) {
        const Type type = kernel.value_types[value];
        kernel.barriers.push_back({.name = "broadcast", .collective = ir::Collective::Shuffle, .type = type});
        return add(Op::Barrier, type, {value, constant(0)}, kernel.barriers.size() - 1);
    }
};

void branch_as_first_item(ir::Kernel& kernel, ir::Block& block) {
    Writer writer{kernel, block.instructions};
    const ValueId number =
        writer.add(Op::Select, Type::I32, {block.terminator.condition, writer.constant(1), writer.constant(0)});
    block.terminator.condition = writer.add(Op::Ne, Type::I32, {writer.of_first_item(number), writer.constant(0)});
    block.instructions = writer.code;
}

bool is_in_loop(const ir::Kernel& kernel, ir::BlockId block) {
    return std::ranges::any_of(std::span(kernel.blocks).subspan(block), [&](const ir::Block& later) {
        return std::ranges::any_of(later.terminator.edges, [&](const ir::Edge& edge) { return edge.target <= block; });
    });
}

} // namespace

std::function<void(ir::Kernel&)> dropping_barriers(BarrierChoice is_dropped) {
    return [is_dropped](ir::Kernel& kernel) {
        for (ir::BlockId block = 0; block < kernel.blocks.size(); ++block)
            std::erase_if(kernel.blocks[block].instructions, [&](const ir::Instruction& instruction) {
                return instruction.op == Op::Barrier && instruction.results.empty() &&
                       is_dropped(kernel, kernel.barriers[instruction.detail], block);
            });
    };
}

bool has_local_arrays(const ir::Kernel& kernel) {
    return std::ranges::count(kernel.objects, ir::Space::Local, &ir::Object::space) > 0;
}

bool has_early_return(const ir::Kernel& kernel) {
    return std::ranges::any_of(
        kernel.blocks, [](const ir::Block& block) { return block.terminator.kind == ir::Terminator::Kind::Return; });
}

void reuse_local_arrays_in_loops(ir::Kernel& kernel) {
    std::map<ir::ObjectId, std::set<bool>> uses;
    for (ir::BlockId block = 0; block < kernel.blocks.size(); ++block)
        for (const ir::Instruction& instruction : kernel.blocks[block].instructions)
            if (const ir::ObjectId object =
                    ir::is_access(instruction.op) ? kernel.accesses[instruction.detail].object : ir::none;
                object != ir::none && kernel.objects[object].space == ir::Space::Local)
                uses[object].insert(is_in_loop(kernel, block));
    const auto idle = std::ranges::find(uses, std::set{false}, [](const auto& use) { return use.second; });
    for (ir::Access& access : kernel.accesses)
        if (idle != uses.end() && uses.contains(access.object) && uses[access.object] == std::set{true})
            access.object = idle->first;
}

void alias_equal_local_arrays(ir::Kernel& kernel) {
    std::map<std::uint64_t, ir::ObjectId> by_size;
    for (ir::Access& access : kernel.accesses)
        if (access.object != ir::none && kernel.objects[access.object].space == ir::Space::Local &&
            kernel.objects[access.object].parameter == ir::none)
            access.object = by_size.try_emplace(kernel.objects[access.object].size, access.object).first->second;
}

std::function<void(ir::Kernel&)> moving_arrays(ir::Space from, ir::Space to) {
    return [=](ir::Kernel& kernel) {
        for (ir::Object& object : kernel.objects)
            if (object.space == from && object.parameter == ir::none) object.space = to;
    };
}

void follow_first_item(ir::Kernel& kernel) {
    for (ir::Block& block : kernel.blocks)
        if (block.terminator.decides_barrier) branch_as_first_item(kernel, block);
}

std::function<void(ir::Kernel&)> following_first_item_in_switches(bool has_barriers) {
    return [=](ir::Kernel& kernel) {
        if (kernel.barriers.empty() == has_barriers) return;
        for (ir::Block& block : kernel.blocks)
            if (block.terminator.kind == ir::Terminator::Kind::Case && !block.terminator.decides_barrier)
                branch_as_first_item(kernel, block);
    };
}

void share_values_at_barriers(ir::Kernel& kernel) {
    for (ir::Block& block : kernel.blocks) {
        Writer writer{kernel, {}};
        std::map<ValueId, ValueId> loaded;
        for (ir::Instruction instruction : block.instructions) {
            for (ValueId& operand : instruction.operands)
                if (loaded.contains(operand)) operand = loaded[operand];
            if (instruction.op == Op::Load && instruction.results[0] != ir::none)
                loaded[instruction.results[0]] = instruction.results[0];
            if (instruction.op == Op::Barrier)
                for (auto& [original, current] : loaded) current = writer.of_first_item(current);
            writer.code.push_back(instruction);
        }
        block.instructions = writer.code;
    }
}

void round_halves_toward_zero(ir::Kernel& kernel) {
    constexpr std::uint32_t bits_of_half = ~0U << 13U;
    for (ir::Block& block : kernel.blocks) {
        Writer writer{kernel, {}};
        for (ir::Instruction instruction : block.instructions) {
            if (instruction.op == Op::ToHalf && instruction.type == Type::F32) {
                const ValueId bits = writer.add(Op::AsI32, Type::F32, instruction.operands);
                instruction.operands = {writer.add(
                    Op::AsF32, Type::I32, {writer.add(Op::And, Type::I32, {bits, writer.constant(bits_of_half)})})};
            }
            writer.code.push_back(instruction);
        }
        block.instructions = writer.code;
    }
}

std::function<void(ir::Kernel&)> replacing_atomic(ir::AtomicOp from, ir::AtomicOp to) {
    return [=](ir::Kernel& kernel) {
        for (ir::Access& access : kernel.accesses)
            if (access.atomic == from) access.atomic = to;
    };
}

} // namespace ki::conformance

#include "exec/check/aliases.hpp"

#include <atomic>

namespace ki::check {
namespace {

constexpr std::uint8_t was_read = 1;
constexpr std::uint8_t was_written = 2;

const ir::Parameter* buffer_parameter(const ir::Kernel& kernel, ir::ObjectId object) {
    const std::uint32_t index = object == ir::none ? ir::none : kernel.objects[object].parameter;
    return index == ir::none || !kernel.parameters[index].is_pointer() ? nullptr : &kernel.parameters[index];
}

bool must_be_apart(const ir::Parameter& a, const ir::Parameter& b) {
    return a.is_restrict() || b.is_restrict() || (a.is_image() && b.is_image());
}

std::atomic_ref<std::uint8_t> use_at(const memory::Bytes& uses, std::uint64_t offset) {
    return std::atomic_ref(reinterpret_cast<std::uint8_t*>(uses.data())[offset]);
}

} // namespace

bool mark_alias_accesses(ir::Kernel& kernel) {
    if (std::ranges::none_of(kernel.parameters, &ir::Parameter::is_restrict) &&
        std::ranges::count_if(kernel.parameters, &ir::Parameter::is_image) < 2)
        return false;
    for (ir::Access& access : kernel.accesses) access.is_observed |= buffer_parameter(kernel, access.object) != nullptr;
    return true;
}

Aliases::Aliases(const ir::Kernel& kernel, std::span<const memory::Binding> bindings) : m_kernel(kernel) {
    std::vector<ir::ObjectId> buffers;
    for (ir::ObjectId id = 0; id < bindings.size(); ++id)
        if (buffer_parameter(kernel, id) != nullptr && !bindings[id].is_boundless) buffers.push_back(id);
    const auto is_written = [&](ir::ObjectId object) {
        return std::ranges::any_of(kernel.blocks, [&](const ir::Block& block) {
            return std::ranges::any_of(block.instructions, [&](const ir::Instruction& instruction) {
                return ir::is_access(instruction.op) && kernel.accesses[instruction.detail].object == object &&
                       ir::writes(instruction.op, kernel.accesses[instruction.detail]);
            });
        });
    };
    for (const ir::ObjectId id : buffers) {
        for (const ir::ObjectId other : buffers) {
            if (other == id || !bindings[id].overlaps(bindings[other]) ||
                !must_be_apart(*buffer_parameter(kernel, id), *buffer_parameter(kernel, other)) ||
                !(is_written(id) || is_written(other)))
                continue;
            Watched& watched = m_objects[id];
            if (watched.rivals.empty()) watched = {bindings[id].data, memory::Bytes(bindings[id].size)};
            watched.rivals.push_back(other);
        }
    }
}

void Aliases::note(const Batch& batch, const ir::Instruction& instruction, findings::Log& log) {
    const ir::Access& access = m_kernel.accesses[instruction.detail];
    const Watched& own = m_objects.at(batch.object);
    const std::uint8_t use = ir::writes(instruction.op, access) ? was_written : was_read;
    for (const std::uint32_t item : batch.items) {
        for (std::uint64_t byte = batch.offset(item); byte < batch.offset(item) + access.size(); ++byte)
            if (const auto mark = use_at(own.uses, byte); mark.load(std::memory_order_relaxed) < use)
                mark.store(use, std::memory_order_relaxed);
    }
    for (const ir::ObjectId other : own.rivals) {
        const Watched& rival = m_objects.at(other);
        const bool are_images = m_kernel.objects[batch.object].is_image && m_kernel.objects[other].is_image;
        for (const std::uint32_t item : batch.items) {
            const auto first = static_cast<std::uint64_t>(own.data + batch.offset(item) - rival.data);
            std::uint8_t seen = 0;
            for (std::uint64_t byte = first; byte != first + access.size(); ++byte)
                if (byte < rival.uses.size()) seen |= use_at(rival.uses, byte).load(std::memory_order_relaxed);
            if (seen != 0 && ((seen | use) & was_written) != 0)
                log.note(item, {are_images ? ir::Rule::ImageAlias : ir::Rule::Restrict, instruction.site, batch.object,
                                static_cast<std::int64_t>(batch.offset(item)), other});
        }
    }
}

} // namespace ki::check

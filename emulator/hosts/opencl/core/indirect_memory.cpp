// The memory that a launch reaches by address: through the pointers in its struct arguments, and those in memory.
#include "exec/memory/address_space.hpp"
#include "hosts/opencl/core/launch.hpp"
#include "hosts/opencl/core/shared.hpp"
#include "runtime/device.hpp"

#include <cstring>
#include <set>

namespace ki::opencl {
namespace {

/// Julia passes an array as its address, its capacity in bytes, its dimensions and its length. Returns the capacity if
/// the bytes after an address are such.
std::optional<std::uint64_t> array_capacity(std::string_view after_address) {
    std::vector<std::uint64_t> words(std::min<std::size_t>(after_address.size() / 8, ir::max_rank + 2));
    if (words.size() < 2) return std::nullopt;
    std::memcpy(words.data(), after_address.data(), 8 * words.size());
    if (words[0] > runtime::max_buffer_size) return std::nullopt;
    std::uint64_t length = 1;
    for (const std::uint64_t word : std::span(words).subspan(1)) {
        if (word == length && (length == 0 ? words[0] == 0 : words[0] >= length && words[0] % length == 0))
            return words[0];
        length *= word;
    }
    return std::nullopt;
}

bool follows_addresses(const ir::Kernel& code) {
    return std::ranges::count(code.accesses, ir::none, &ir::Access::object) != 0;
}

} // namespace

KernelObject::ArgumentValue argument_for(const Ref<Memory>& memory, std::int64_t offset) {
    return {
        .is_set = true, .memory = memory, .memory_name = memory->name(), .start = static_cast<std::uint64_t>(offset)};
}

std::vector<Ref<Memory>> Launch::add_reached(const ir::Kernel& own, const KernelObject* kernel, const Launch* parent) {
    const bool has_members = arguments.size() < own.parameters.size();
    if (!has_members && !follows_addresses(own) && !context->has_host_addresses) return {};
    KernelObject::Announced announced = kernel != nullptr ? kernel->announced() : KernelObject::Announced();
    if (kernel == nullptr && parent == nullptr) announced.kinds = {Sharing::Host, Sharing::Device, Sharing::Migrating};
    std::set<std::uint64_t> bound;
    std::map<std::uint64_t, Ref<Memory>> named;
    for (const KernelObject::ArgumentValue& argument : arguments) {
        const Ref<Memory> memory = argument.memory.lock();
        if (!memory || memory->allocation->sharing == Sharing::None) continue;
        bound.insert(memory->serial);
        // A buffer may be a part of its allocation.
        if (const auto found = context->shared->find(reinterpret_cast<std::uintptr_t>(memory->data())); found.memory)
            named.emplace(found.memory->serial, found.memory);
    }
    if (parent != nullptr)
        for (const Ref<Memory>& memory : parent->memories)
            if (memory && memory->allocation->sharing != Sharing::None) named.emplace(memory->serial, memory);
    for (const auto& [kind, addresses] : announced.lists)
        for (const std::uintptr_t address : addresses)
            if (const auto found = context->shared->find(address); found.memory)
                named.emplace(found.memory->serial, found.memory);
    const auto may_use = [&](const Memory& memory) {
        return named.contains(memory.serial) || announced.kinds.contains(memory.allocation->sharing);
    };

    std::vector<Ref<Memory>> kept;
    const auto add = [&](const Ref<Memory>& memory, std::int64_t offset) {
        arguments.push_back(argument_for(kept.emplace_back(memory), offset));
        bound.insert(memory->serial);
    };
    for (const ir::Parameter& parameter : std::span(own.parameters).subspan(arguments.size())) {
        if (parameter.variable) {
            add(executable->variable(parameter.variable->symbol), 0);
            continue;
        }
        std::uintptr_t address = 0;
        const std::string_view holder = arguments[parameter.member->holder].bytes;
        if (!holder.empty()) std::memcpy(&address, holder.data() + parameter.member->offset, sizeof address);
        if (const Window inherited = parent != nullptr ? parent->resolve(address) : Window(); inherited.memory)
            add(inherited.memory, static_cast<std::int64_t>(inherited.offset));
        else if (const auto found = context->shared->find(address); found.memory && may_use(*found.memory))
            add(found.memory, found.offset);
        else if (context->has_host_addresses && is_host_address(address))
            arguments.push_back(
                {.is_set = true,
                 .host = address,
                 .host_size = array_capacity(holder.substr(parameter.member->offset + sizeof address))});
        else arguments.push_back({.is_set = true});
    }
    if (context->has_host_addresses) {
        const auto is_boundless = [](const KernelObject::ArgumentValue& given) {
            return given.host != 0 && !given.host_size;
        };
        if (follows_addresses(own) || std::ranges::any_of(arguments, is_boundless))
            arguments.push_back({.is_set = true, .host = ir::null_page});
    } else if (follows_addresses(own)) {
        if (!announced.kinds.empty())
            for (const Ref<Memory>& memory : context->shared->all())
                if (may_use(*memory)) named.emplace(memory->serial, memory);
        for (const auto& [serial, memory] : named)
            if (!bound.contains(serial)) add(memory, 0);
        // Each count takes a copy of the kernel.
        if (const std::size_t count = arguments.size() - own.parameters.size(); count > 0)
            arguments.resize(own.parameters.size() + std::bit_ceil(count), {.is_set = true});
    }
    return kept;
}

Window Launch::resolve(std::uint64_t address) const {
    for (ir::ObjectId id = 0; id < code.objects.size(); ++id) {
        const ir::Object& object = code.objects[id];
        if (object.parameter == ir::none || !memories[object.parameter]) continue;
        const Ref<Memory>& memory = memories[object.parameter];
        const bool is_shared = memory->allocation->sharing != Sharing::None;
        const std::uint64_t offset =
            address - (is_shared ? reinterpret_cast<std::uintptr_t>(memory->data()) : ir::address_of(id, object.space));
        if (offset + memory::max_stray < memory->size + (2 * memory::max_stray))
            return {.memory = memory, .offset = offset};
    }
    return {};
}

void Launch::explain_strays(std::span<findings::Finding> findings) const {
    using Fault = findings::BadAccess::Fault;
    for (findings::Finding& finding : findings) {
        auto* access = std::get_if<findings::BadAccess>(&finding.detail);
        if (access == nullptr) continue;
        const std::uint32_t parameter = access->object == ir::none ? ir::none : code.objects[access->object].parameter;
        if (parameter != ir::none && arguments[parameter].host_size == 0 &&
            ir::row(executable->compilation.request.language).has_threads) {
            access->fault = Fault::NoObject;
            access->object = ir::none;
            access->offset += static_cast<std::int64_t>(arguments[parameter].host);
        }
        if (access->fault != Fault::NoObject) continue;
        const auto found = context->shared->find(static_cast<std::uintptr_t>(access->offset));
        if (found.size == 0 && is_host_address(static_cast<std::uintptr_t>(access->offset)) &&
            session::is_mapped(std::bit_cast<void*>(access->offset), 1) &&
            ir::row(executable->compilation.request.language).has_threads)
            access->fault = Fault::HostMemory;
        if (found.size == 0) continue;
        access->fault = found.memory ? Fault::Unannounced : Fault::Freed;
        access->offset = found.offset;
        access->object_size = found.size;
    }
}

} // namespace ki::opencl

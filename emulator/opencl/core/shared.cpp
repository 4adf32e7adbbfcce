#include "opencl/core/shared.hpp"

#include "opencl/core/reporter.hpp"

namespace ki::opencl {

void* allocate_shared(Context& context, cl_svm_mem_flags flags, std::uint64_t size) {
    // It has no context, which owns it.
    const auto memory = std::make_shared<Memory>();
    memory->flags = flags;
    memory->size = size;
    memory->allocate(nullptr);
    memory->allocation->is_shared = true;
    // The host may write it unseen.
    if ((flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0) memory->allocation->undefined.define(0, size);
    const std::scoped_lock lock(context.mutex);
    context.shared.emplace(memory->data(), memory);
    return memory->data();
}

void free_shared(Context& context, const void* pointer) {
    std::unique_lock lock(context.mutex);
    if (pointer == nullptr || context.shared.erase(pointer) != 0) return;
    lock.unlock();
    report_host_fault(
        {.kind = "use-after-release",
         .message = fmt::format("{} is given a pointer that has been freed, or starts no allocation", current_call),
         .notes = {{"help", "free each result of clSVMAlloc once"}}});
    throw Error(CL_INVALID_VALUE, fmt::format("no allocation starts at {}", pointer));
}

Window find_shared(Context& context, const void* pointer) {
    auto* const address = static_cast<std::byte*>(const_cast<void*>(pointer));
    const std::scoped_lock lock(context.mutex);
    if (const auto after = context.shared.upper_bound(pointer); after != context.shared.begin()) {
        const Ref<Memory>& memory = std::prev(after)->second;
        const std::uint64_t offset =
            reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(memory->data());
        if (offset <= memory->size) return {.memory = memory, .offset = offset};
    }
    return {.host = address};
}

} // namespace ki::opencl

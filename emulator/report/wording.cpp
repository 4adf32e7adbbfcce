// The wording of findings about one item's access, and the choice of the wording for each finding.
#include "findings/cause.hpp"
#include "report/phrases.hpp"

#include <fmt/format.h>

namespace ki::report {
namespace {

using Fault = BadAccess::Fault;

const char* action_of(ir::Op op) {
    if (op == ir::Op::Atomic) return "atomic update";
    return op == ir::Op::Load ? "read" : "write";
}

std::int64_t floor_divide(std::int64_t value, std::int64_t divisor) {
    return (value / divisor) - (value % divisor < 0 ? 1 : 0);
}

std::string out_of_bounds(DiagnosticBuilder& builder, const BadAccess& access, const ir::Object& object) {
    const std::int64_t index = floor_divide(access.offset, object.element_size);
    const std::uint64_t elements = access.object_size / object.element_size;
    const bool starts_inside = access.offset >= 0 && static_cast<std::uint64_t>(access.offset) < access.object_size;
    builder.label(access.site, starts_inside ? fmt::format("starts at index {} and runs past the end", index)
                                             : fmt::format("index {} is {}", index,
                                                           access.offset < 0 ? "before the start" : "past the end"));
    builder.note("bytes", fmt::format("{} at offset {}, of {}", access.size, access.offset, access.object_size));
    return fmt::format("at index {} of {}, which has {}", index, object_name(object),
                       support::counted(elements, "element"));
}

std::string stray(DiagnosticBuilder& builder, const BadAccess& access, const char*& help) {
    const auto address = static_cast<std::uint64_t>(access.offset);
    if (access.fault == Fault::NoObject) {
        builder.label(access.site, address < ir::null_page ? "the pointer is null" : "the pointer leads to no object");
        help = "derive the pointer from a buffer or variable, and set it before use";
        return fmt::format("at address {:#x}, which is in no buffer or variable", address);
    }
    if (access.fault == Fault::HostMemory) {
        builder.label(access.site, "the pointer leads to no memory of the device");
        help = "pass memory from cudaMalloc, cudaMallocManaged or cudaMallocHost, and not the host's own";
        return "through a pointer that the device cannot use";
    }
    const bool is_freed = access.fault == Fault::Freed;
    builder.label(access.site, is_freed ? "the pointer leads to freed memory" : "the launch may not use this memory");
    help = is_freed ? "free an allocation only after the last launch that uses it"
                    : "name the allocation to clSetKernelExecInfo, or pass it as an argument";
    return fmt::format("at byte {} of an allocation of {} that {}", access.offset,
                       support::counted(access.object_size, "byte"),
                       is_freed ? "has been freed" : "was not announced to the kernel");
}

Diagnostic describe(DiagnosticBuilder builder, std::uint32_t item, const BadAccess& access, std::uint64_t count) {
    std::string place;
    const char* help = "check the index against the size, or make the object larger";
    if (access.object == ir::none) {
        place = stray(builder, access, help);
    } else if (const ir::Object& object = builder.kernel().objects[access.object]; access.fault == Fault::OutOfBounds) {
        place = out_of_bounds(builder, access, object);
    } else if (access.fault == Fault::Subscript) {
        builder.label(access.site,
                      fmt::format("subscript {} is not within 0 to {}", access.subscript, access.limit - 1));
        place = fmt::format("at index {} of an array of {} within {}", access.subscript,
                            support::counted(access.limit, "element"), object_name(object));
        help =
            "keep each subscript within its own array; to index all rows at once, use a pointer to the first element";
    } else if (access.fault == Fault::Misaligned) {
        builder.label(access.site, fmt::format("offset {} is not a multiple of {}", access.offset, access.alignment));
        place = fmt::format("at byte {} of {} is not aligned to {}", access.offset, object_name(object),
                            support::counted(access.alignment, "byte"));
        help = "align the offset, or use vloadN and vstoreN, which need only the alignment of one component";
    } else if (access.fault == Fault::Underaligned) {
        builder.label(access.site, fmt::format("this needs an alignment of {}", access.alignment));
        place = fmt::format("at byte {} of {}, which is aligned to only {}", access.offset, object_name(object),
                            support::counted(object.alignment, "byte"));
        help = "declare the variable with the wider type or with __attribute__((aligned(N))), or copy its bytes";
    } else if (access.fault != Fault::ReadOnly) {
        const bool is_write = access.fault == Fault::PromisedReadOnly;
        builder.label(access.site,
                      fmt::format("the buffer was created with CL_MEM_{}_ONLY", is_write ? "READ" : "WRITE"));
        place = fmt::format("at {}, which is {}-only", element_name(object, static_cast<std::uint64_t>(access.offset)),
                            is_write ? "read" : "write");
        help = "create the buffer with CL_MEM_READ_WRITE";
    } else {
        builder.label(access.site, "this memory is read-only");
        place = "to " + object_name(object);
        help = "write to a global buffer, or to a private copy";
    }
    builder.label_calls(access.site, {item});
    if (access.object != ir::none) {
        const ir::Object& object = builder.kernel().objects[access.object];
        builder.label(object.declaration,
                      fmt::format("'{}' has {}", object.name, support::counted(access.object_size, "byte")));
    }
    builder.note("item", builder.full_name(item));
    if (count > 1) builder.note("count", fmt::format("{} accesses; this is the first", count));
    builder.note("help", help);
    return builder.finish(
        fmt::format("{} of {} {}", action_of(access.op), support::counted(access.size, "byte"), place));
}

} // namespace

Diagnostic describe(const Subject& subject, const Finding& finding) {
    const DiagnosticBuilder builder(subject, finding.group, kind_of(finding), finding.count);
    Diagnostic diagnostic = std::visit(
        [&](const auto& detail) {
            // The wording of a whole group's fault needs no item.
            if constexpr (requires { describe(builder, detail, finding.count); })
                return describe(builder, detail, finding.count);
            else return describe(builder, finding.item, detail, finding.count);
        },
        finding.detail);
    if (const ir::ObjectId object = object_of(finding); object != ir::none)
        diagnostic.object = subject.kernel.objects[object].name;
    diagnostic.cause = cause_of(subject, finding);
    return diagnostic;
}

} // namespace ki::report

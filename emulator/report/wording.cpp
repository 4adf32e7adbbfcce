// The wording of findings about one item's access, and the choice of the wording for each finding.
#include "report/phrases.hpp"

#include <fmt/format.h>

namespace ki::report {
namespace {

using Fault = BadAccess::Fault;

const char* kind_of(Fault fault) {
    if (fault == Fault::Misaligned) return "misaligned-access";
    if (fault == Fault::Freed) return "use-after-free";
    if (fault == Fault::PromisedWriteOnly) return "write-only-read";
    return fault == Fault::ReadOnly || fault == Fault::PromisedReadOnly ? "read-only-write" : "out-of-bounds";
}

const char* kind_of(Source::Kind source) {
    constexpr std::array kinds{"uninitialized-read", "uninitialized-read", "undefined-shuffle", "division-by-zero",
                               "division-overflow"};
    return kinds.at(static_cast<std::size_t>(source));
}

const char* action_of(ir::Op op) {
    if (op == ir::Op::Atomic) return "atomic update";
    return op == ir::Op::Load ? "read" : "write";
}

std::int64_t floor_divide(std::int64_t value, std::int64_t divisor) {
    return (value / divisor) - (value % divisor < 0 ? 1 : 0);
}

std::string out_of_bounds(Draft& draft, const BadAccess& access, const ir::Object& object) {
    const std::int64_t index = floor_divide(access.offset, object.element_size);
    const std::uint64_t elements = access.object_size / object.element_size;
    const bool starts_inside = access.offset >= 0 && static_cast<std::uint64_t>(access.offset) < access.object_size;
    draft.label(access.site, starts_inside ? fmt::format("starts at index {} and runs past the end", index)
                                           : fmt::format("index {} is {}", index,
                                                         access.offset < 0 ? "before the start" : "past the end"));
    draft.note("bytes", fmt::format("{} at offset {}, of {}", access.size, access.offset, access.object_size));
    return fmt::format("at index {} of {}, which has {}", index, object_name(object), counted(elements, "element"));
}

std::string stray(Draft& draft, const BadAccess& access, const char*& help) {
    const auto address = static_cast<std::uint64_t>(access.offset);
    if (access.fault == Fault::NoObject) {
        draft.label(access.site, address < ir::null_page ? "the pointer is null" : "the pointer leads to no object");
        help = "derive the pointer from a buffer or variable, and set it before use";
        return fmt::format("at address {:#x}, which is in no buffer or variable", address);
    }
    const bool is_freed = access.fault == Fault::Freed;
    draft.label(access.site, is_freed ? "the pointer leads to freed memory" : "the launch may not use this memory");
    help = is_freed ? "free an allocation only after the last launch that uses it"
                    : "name the allocation to clSetKernelExecInfo, or pass it as an argument";
    return fmt::format("at byte {} of an allocation of {} that {}", access.offset, counted(access.object_size, "byte"),
                       is_freed ? "has been freed" : "was not announced to the kernel");
}

Diagnostic describe(Draft draft, std::uint32_t item, const BadAccess& access, std::uint64_t count) {
    std::string place;
    const char* help = "check the index against the size, or make the object larger";
    if (access.object == ir::none) {
        place = stray(draft, access, help);
    } else if (const ir::Object& object = draft.kernel().objects[access.object]; access.fault == Fault::OutOfBounds) {
        place = out_of_bounds(draft, access, object);
    } else if (access.fault == Fault::Subscript) {
        draft.label(access.site, fmt::format("subscript {} is not within 0 to {}", access.subscript, access.limit - 1));
        place = fmt::format("at index {} of an array of {} within {}", access.subscript,
                            counted(access.limit, "element"), object_name(object));
        help =
            "keep each subscript within its own array; to index all rows at once, use a pointer to the first element";
    } else if (access.fault == Fault::Misaligned) {
        draft.label(access.site, fmt::format("offset {} is not a multiple of {}", access.offset, access.alignment));
        place = fmt::format("at byte {} of {} is not aligned to {}", access.offset, object_name(object),
                            counted(access.alignment, "byte"));
        help = "align the offset, or use vloadN and vstoreN, which need only the alignment of one component";
    } else if (access.fault != Fault::ReadOnly) {
        const bool is_write = access.fault == Fault::PromisedReadOnly;
        draft.label(access.site,
                    fmt::format("the buffer was created with CL_MEM_{}_ONLY", is_write ? "READ" : "WRITE"));
        place = fmt::format("at {}, which is {}-only", element_name(object, static_cast<std::uint64_t>(access.offset)),
                            is_write ? "read" : "write");
        help = "create the buffer with CL_MEM_READ_WRITE";
    } else {
        draft.label(access.site, "this memory is read-only");
        place = "to " + object_name(object);
        help = "write to a global buffer, or to a private copy";
    }
    draft.label_calls(access.site, {item});
    if (access.object != ir::none) {
        const ir::Object& object = draft.kernel().objects[access.object];
        draft.label(object.declaration, fmt::format("'{}' has {}", object.name, counted(access.object_size, "byte")));
    }
    draft.note("item", draft.full_name(item));
    if (count > 1) draft.note("count", fmt::format("{} accesses; this is the first", count));
    draft.note("help", help);
    return draft.finish(fmt::format("{} of {} {}", action_of(access.op), counted(access.size, "byte"), place));
}

Diagnostic describe(Draft draft, std::uint32_t item, const BadIndex& index) {
    draft.label(index.site,
                fmt::format("index {} is {}", index.index, index.index < 0 ? "before the start" : "past the end"));
    draft.label_calls(index.site, {item});
    draft.note("item", draft.full_name(item));
    draft.note("help", "check each index against the extent of its dimension");
    return draft.finish(
        fmt::format("index {} in a dimension of {} that has {}", index.index,
                    index.object == ir::none ? "a view" : object_name(draft.kernel().objects[index.object]),
                    counted(index.extent, "element")));
}

Diagnostic describe(Draft draft, std::uint32_t item, const Unreachable& unreachable) {
    draft.label(unreachable.site, draft.name({item}, "get") + " here");
    draft.label_calls(unreachable.site, {item});
    draft.note("item", draft.full_name(item));
    return draft.finish("a work-item reaches code that must not be reached");
}

ir::ObjectId object_in(const Finding& finding) {
    if (const auto* use = std::get_if<UndefinedUse>(&finding.detail))
        return use->source.kind == Source::Kind::Object ? use->source.index : ir::none;
    return std::visit(
        [](const auto& detail) {
            if constexpr (requires { detail.object; }) return detail.object;
            else return ir::none;
        },
        finding.detail);
}

Diagnostic word(const Subject& subject, const Finding& finding) {
    const auto draft = [&](const char* kind) { return Draft(subject, finding.group, kind, finding.count); };
    if (const auto* access = std::get_if<BadAccess>(&finding.detail))
        return describe(draft(kind_of(access->fault)), finding.item, *access, finding.count);
    if (const auto* unreachable = std::get_if<Unreachable>(&finding.detail))
        return describe(draft("unreachable-code"), finding.item, *unreachable);
    if (const auto* index = std::get_if<BadIndex>(&finding.detail))
        return describe(draft("out-of-bounds"), finding.item, *index);
    if (const auto* race = std::get_if<Race>(&finding.detail))
        return describe(draft("data-race"), *race, finding.count);
    if (const auto* use = std::get_if<UndefinedUse>(&finding.detail))
        return describe(draft(kind_of(use->source.kind)), finding.item, *use, finding.count);
    if (const auto* deadlock = std::get_if<Deadlock>(&finding.detail))
        return describe(draft("deadlock"), *deadlock, finding.count);
    const auto& divergence = std::get<Divergence>(finding.detail);
    return describe(draft(divergence.parties[0].barrier->name.empty() ? "barrier-divergence" : "collective-divergence"),
                    divergence, finding.count);
}

} // namespace

Diagnostic describe(const Subject& subject, const Finding& finding) {
    Diagnostic diagnostic = word(subject, finding);
    if (const ir::ObjectId object = object_in(finding); object != ir::none)
        diagnostic.object = subject.kernel.objects[object].name;
    return diagnostic;
}

} // namespace ki::report

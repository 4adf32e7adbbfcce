// The wording of the rules in ir/rules.def.
#include "ir/image.hpp"
#include "report/phrases.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace ki::report {
namespace {

using ir::Rule;

struct Words {
    std::string message;
    std::string label;
    std::string help;
};

std::string sampler_text(std::int64_t bits) {
    std::vector<std::string_view> names;
    for (const ir::SamplerFlag& flag : ir::sampler_flags)
        if ((bits & flag.mask) == flag.bits) names.push_back(flag.name);
    return fmt::format("the sampler is {}", fmt::join(names, ", "));
}

Words about_image_function(const std::string& image, const ItemFault& fault) {
    const auto* type = std::ranges::find(ir::channel_types, fault.value, &ir::ChannelType::number);
    if (type == ir::channel_types.end()) return {image + " has an unknown format", "it is accessed here"};
    const bool holds_floats = type->is_normalized || type->stored.kind == ir::Scalar::Kind::Float;
    const char* const fitting = holds_floats ? "f" : (type->stored.kind == ir::Scalar::Kind::Signed ? "i" : "ui");
    const char* const used = fault.limit == 'u'   ? "unsigned integers"
                             : fault.limit == 'i' ? "signed integers"
                             : fault.limit == 'h' ? "halves"
                                                  : "floats";
    return {fmt::format("{} has channels of {}, and is accessed as {}", image, type->name, used),
            "the result is undefined for this format",
            fmt::format("use read_image{0} and write_image{0}, or create the image with another format", fitting)};
}

Words about_alias(const DiagnosticBuilder& builder, const ItemFault& fault) {
    const std::vector<ir::Object>& objects = builder.kernel().objects;
    const std::string& other = objects.at(fault.limit).name;
    const std::string element = element_name(objects.at(fault.object), static_cast<std::uint64_t>(fault.value));
    const std::string label = fmt::format("'{}' reaches the same memory", other);
    if (fault.rule == Rule::ImageAlias)
        return {fmt::format("{} is written, and is also accessed as image '{}'", element, other), label,
                "give the kernel two images, or one that is read_write"};
    return {fmt::format("{} is written, and is also reached through '{}', in spite of restrict", element, other), label,
            "pass buffers that do not overlap, or remove restrict from both parameters"};
}

Words words_for(const DiagnosticBuilder& builder, std::uint32_t item, const ItemFault& fault) {
    const auto object = [&](const char* otherwise) {
        return fault.object == ir::none ? otherwise : object_name(builder.kernel().objects[fault.object]);
    };
    const std::string index =
        fmt::format("index {} is {}", fault.value, fault.value < 0 ? "before the start" : "past the end");
    switch (fault.rule) {
    case Rule::Index:
        return {fmt::format("index {} in a dimension of {} that has {}", fault.value, object("a view"),
                            support::counted(fault.limit, "element")),
                index, "check each index against the extent of its dimension"};
    case Rule::Component:
        return {
            fmt::format("index {} of a vector that has {}", fault.value, support::counted(fault.limit, "component")),
            index, "check the index against the vector's width"};
    case Rule::Lifetime:
        return {fmt::format("access to {} after its function has returned", object("a variable")),
                "the pointer outlives the variable", "return the value, or let the caller pass in the memory"};
    case Rule::Reachable:
        return {"a work-item reaches code that must not be reached", builder.name({item}, "get") + " here"};
    case Rule::Assumption:
        return {"an assumption is false", "this is false for " + builder.name({item}),
                "the compiler may drop any code that depends on it; test the condition, or remove the assumption"};
    case Rule::ImageFunction: return about_image_function(object("an image"), fault);
    case Rule::WholeCoordinates:
        return {object("an image") + " is read at integer coordinates through a sampler that is not for those",
                sampler_text(fault.value),
                "use a sampler that is unnormalized and nearest and does not repeat, or pass floats"};
    case Rule::IntegerFilter:
        return {object("an image") + " is read as integers through a linear filter", sampler_text(fault.value),
                "use CLK_FILTER_NEAREST"};
    case Rule::RepeatedAddresses:
        return {object("an image") + " is read through a sampler that repeats unnormalized coordinates",
                sampler_text(fault.value), "use CLK_NORMALIZED_COORDS_TRUE, or clamp the coordinates"};
    case Rule::ImageAlias:
    case Rule::Restrict: return about_alias(builder, fault);
    case Rule::UniformArgument:
        return {"the items that call a sub-group function together pass it different arguments",
                fmt::format("{} {}, and the first item {}", builder.name({item}, "pass"), fault.value, fault.limit),
                "pass the same index or distance in all of them, or use sub_group_shuffle"};
    case Rule::PrivateAtomic:
        return {fmt::format("an atomic operation on {}", object("private memory")), "this is in private memory",
                "no other item can reach it, so use a plain access"};
    case Rule::FenceFlags:
        return {fmt::format("a barrier or fence has the unknown flags {:#x}", fault.value), "the flags are given here",
                "combine only CLK_LOCAL_MEM_FENCE, CLK_GLOBAL_MEM_FENCE and CLK_IMAGE_MEM_FENCE"};
    case Rule::FiniteCoordinates:
        return {object("an image") + " is read at a coordinate that is infinite or NaN", "the texel is undefined",
                "test the coordinates with isfinite, or mend the division that gives them"};
    case Rule::Assertion: return {"an assertion fails", "this is false for " + builder.name({item})};
    case Rule::CallDepth:
        return {
            fmt::format("a recursion goes past the {} that ki-emu has inlined", support::counted(fault.value, "level")),
            "this call is not made, so the results are wrong",
            "make sure that the recursion ends; if it does, check it on a smaller input"};
    case Rule::FunctionPointer:
        return {fmt::format("a call through the pointer {:#x}, which is no device function of that type",
                            static_cast<std::uint64_t>(fault.value)),
                "this call is not made",
                "take the address in device code or in a __device__ variable; that of the host means nothing here"};
    case Rule::OwnLane:
        return {fmt::format("lane {} calls a warp function with the mask {:#010x}, which does not name it", fault.limit,
                            fault.value),
                "the mask must name its caller", "make the call only in the lanes of the mask"};
    case Rule::BarrierCount:
        return {fmt::format("a named barrier has the number {} and a count of {} threads", fault.value, fault.limit),
                "they are given here", "use a number below 16, and a count that is a multiple of 32"};
    case Rule::CopyStride:
        return {"an async copy has a stride of 0", "the stride is 0",
                "give a stride of 1 or more, counted in elements"};
    case Rule::AwaitedEvent:
        return {"wait_group_events is given the event 0, which no copy returns", "this waits for no copy",
                "wait for the event that the copy returns, and only if a copy was made"};
    case Rule::ResultApart:
        return {"the result of a built-in overlaps an input, or itself", "it is called here",
                "give the result memory of its own, with rows no closer than their length"};
    case Rule::AwaitedCopy: break;
    }
    return {builder.group_name() + " ends with an async copy that it has not waited for",
            "this copy may still be running",
            "keep the event that the copy returns, and pass it to wait_group_events before the kernel ends"};
}

} // namespace

Diagnostic describe(DiagnosticBuilder builder, std::uint32_t item, const ItemFault& fault, std::uint64_t /*count*/) {
    const Words words = words_for(builder, item, fault);
    builder.label(fault.site, words.label);
    builder.label_calls(fault.site, {item});
    if (fault.rule == Rule::Lifetime && fault.object != ir::none) {
        const ir::Object& variable = builder.kernel().objects[fault.object];
        builder.label(variable.declaration, fmt::format("'{}' is declared here", variable.name));
    }
    if (fault.rule != Rule::AwaitedCopy) builder.note("item", builder.full_name(item));
    if (!words.help.empty()) builder.note("help", words.help);
    return builder.finish(words.message);
}

} // namespace ki::report

// The wording of undefined values.
#include "report/phrases.hpp"

#include <fmt/format.h>

namespace ki::report {
namespace {

using Use = UndefinedUse::Use;

struct Phrases {
    const char* in_message; ///< With a place for the element of a buffer.
    const char* label;
};

constexpr std::array phrases{
    Phrases{"decides a branch", "the value decides this branch"},
    Phrases{"is used in an address", "the value is used in this address"},
    Phrases{"is printed", "the value is printed here"},
    Phrases{"is passed to a built-in", "the value is an argument here"},
    Phrases{"goes into what is stored to {}", "the result is stored here"},
    Phrases{"goes into an atomic update of {}", "the result is stored here"},
    Phrases{"is copied to {}, which is a result", "the value is copied here"},
};

/// Labels where a value comes from, and returns what to call it and the help.
std::pair<std::string, std::string> introduce(DiagnosticBuilder& builder, const Source& source, ir::SiteId use,
                                              std::uint32_t item) {
    if (source.kind == Source::Kind::Object) {
        const ir::Object& object = builder.kernel().objects[source.index];
        if (source.site != use) builder.label(source.site, builder.name({item}, "read") + " what was never written");
        builder.label(object.declaration, fmt::format("'{}' is declared here", object.name));
        const bool is_buffer = object.space == ir::Space::Global || object.space == ir::Space::Constant;
        return {"an uninitialised value from " + object_name(object),
                is_buffer
                    ? "fill the buffer before the launch, or write each element before it is read"
                    : fmt::format("{} memory starts with whatever was there: write each element before it is read",
                                  name(object.space))};
    }
    if (source.kind == Source::Kind::Variable) {
        const ir::Variable& variable = builder.kernel().variables[source.index];
        if (variable.name.empty())
            return {"an uninitialised value", "return a value on every path, and set every component that is used"};
        builder.label(variable.declaration, fmt::format("'{}' is declared here", variable.name));
        return {fmt::format("an uninitialised value from variable '{}'", variable.name),
                fmt::format("give '{}' a value on every path that leads here", variable.name)};
    }
    if (source.kind == Source::Kind::Shuffle)
        return {"the result of a shuffle from a lane that has no item there",
                "use the result only where the source lane exists and takes part"};
    const ir::Precondition precondition = ir::Precondition::of(source.index);
    if (source.kind == Source::Kind::SignedOverflow)
        return {"the result of signed arithmetic that overflows",
                "widen an operand before the operation, or use an unsigned type if it is meant to wrap"};
    if (source.kind == Source::Kind::Factors24)
        return {"the result of mul24 or mad24 with a factor of more than 24 bits", "multiply with *"};
    if (source.kind == Source::Kind::ShiftCount)
        return {"the result of a shift by a count that is negative, or not below the width",
                "test or mask the count, or shift a wider type"};
    if (source.kind == Source::Kind::Conversion)
        return {fmt::format("the result of converting a float that does not fit {} integer of {} bits",
                            precondition.is_signed ? "a signed" : "an unsigned", precondition.bits),
                "clamp the value first and mind NaN, or use a conversion with _sat"};
    if (source.kind == Source::Kind::Bounds)
        return {"the result of clamp or smoothstep with a lower bound that is not below the upper",
                "pass the value to clamp first and to smoothstep last, and test for an empty range"};
    if (source.kind == Source::Kind::DivisionByZero)
        return {"the result of an integer division by zero", "test the divisor first"};
    return {"the result of dividing the least integer by -1", "test for this case first, or divide in a wider type"};
}

} // namespace

Diagnostic describe(DiagnosticBuilder builder, std::uint32_t item, const UndefinedUse& use, std::uint64_t count) {
    const Source& source = use.source;
    const Phrases& phrase = phrases.at(static_cast<std::size_t>(use.use));
    if (source.kind >= Source::Kind::Shuffle) {
        builder.label(source.site, "the result is undefined");
        builder.label_calls(source.site, {item});
    }
    builder.label(use.site, phrase.label);
    builder.label_calls(use.site, {item});
    const auto [value, help] = introduce(builder, source, use.site, item);
    builder.note("item", builder.full_name(item));
    if (count > 1) builder.note("count", fmt::format("{} uses; this is the first", count));
    builder.note("help", help);
    const std::string target =
        use.use >= Use::Store ? element_name(builder.kernel().objects[use.buffer], use.offset) : "";
    return builder.finish(value + " " + fmt::format(fmt::runtime(phrase.in_message), target));
}

} // namespace ki::report

#include "findings/finding.hpp"

namespace ki::findings {
namespace {

Kind kind_in(const BadAccess& access) {
    using enum BadAccess::Fault;
    switch (access.fault) {
    case Misaligned:
    case Underaligned: return Kind::MisalignedAccess;
    case Freed: return Kind::UseAfterFree;
    case PromisedWriteOnly: return Kind::WriteOnlyRead;
    case ReadOnly:
    case PromisedReadOnly: return Kind::ReadOnlyWrite;
    case OutOfBounds:
    case Subscript:
    case NoObject:
    case HostMemory:
    case Unannounced: break;
    }
    return Kind::OutOfBounds;
}

Kind kind_in(const UndefinedUse& use) {
    switch (use.source.kind) {
    case Source::Kind::Shuffle: return Kind::UndefinedShuffle;
    case Source::Kind::DivisionByZero: return Kind::DivisionByZero;
    case Source::Kind::DivisionOverflow: return Kind::DivisionOverflow;
    case Source::Kind::SignedOverflow:
    case Source::Kind::Factors24: return Kind::SignedOverflow;
    case Source::Kind::ShiftCount: return Kind::InvalidShift;
    case Source::Kind::Conversion: return Kind::InvalidConversion;
    case Source::Kind::Bounds: return Kind::InvalidArgument;
    case Source::Kind::Object:
    case Source::Kind::Variable: break;
    }
    return Kind::UninitializedRead;
}

Kind kind_in(const Divergence& divergence) {
    return divergence.parties[0].barrier->name.empty() ? Kind::BarrierDivergence : Kind::CollectiveDivergence;
}

Kind kind_in(const ItemFault& fault) { return kind_of(fault.rule); }
Kind kind_in(const Race& /*race*/) { return Kind::DataRace; }

Kind kind_in(const Deadlock& deadlock) {
    return deadlock.lack == Deadlock::Lack::None ? Kind::Deadlock : Kind::NoForwardProgress;
}

} // namespace

Kind kind_of(ir::Rule rule) {
    constexpr std::array by_rule{
#define KI_RULE(name, kind) Kind::kind,
#include "ir/rules.def"
    };
    return by_rule.at(static_cast<std::size_t>(rule));
}

Kind kind_of(const Finding& finding) {
    return std::visit([](const auto& detail) { return kind_in(detail); }, finding.detail);
}

ir::ObjectId object_of(const Finding& finding) {
    if (const auto* use = std::get_if<UndefinedUse>(&finding.detail))
        return use->source.kind == Source::Kind::Object ? use->source.index : ir::none;
    return std::visit(
        [](const auto& detail) {
            if constexpr (requires { detail.object; }) return detail.object;
            else return ir::none;
        },
        finding.detail);
}

} // namespace ki::findings

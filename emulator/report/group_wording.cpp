// The wording of reports that say where each item of a group is.
#include "report/phrases.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace ki::report {
namespace {

using State = Party::State;

constexpr std::size_t max_parties = 6;
constexpr std::size_t map_width = 64;

/// How a party differs from the first.
enum class Difference : std::uint8_t { Absent, OtherBarrier, OtherCall, OtherIteration, OtherFlags };

Difference difference(const ir::Kernel& kernel, const Party& first, const Party& other) {
    if (other.state != State::Waiting) return Difference::Absent;
    if (other.barrier == first.barrier)
        return other.iterations == first.iterations ? Difference::OtherFlags : Difference::OtherIteration;
    if (first.site == ir::none || other.site == ir::none) return Difference::OtherBarrier;
    const ir::Site& a = kernel.sites[first.site];
    const ir::Site& b = kernel.sites[other.site];
    const bool same_place = a.file == b.file && a.line == b.line && a.column == b.column && a.caller != b.caller;
    return same_place ? Difference::OtherCall : Difference::OtherBarrier;
}

std::string flags_text(std::uint32_t flags) {
    std::vector<std::string> names;
    if ((flags & ir::local_fence) != 0) names.emplace_back("CLK_LOCAL_MEM_FENCE");
    if ((flags & ir::global_fence) != 0) names.emplace_back("CLK_GLOBAL_MEM_FENCE");
    if ((flags & ir::image_fence) != 0) names.emplace_back("CLK_IMAGE_MEM_FENCE");
    flags &= ~(ir::local_fence | ir::global_fence | ir::image_fence);
    if (flags != 0 || names.empty()) names.push_back(std::to_string(flags));
    return fmt::format("{}", fmt::join(names, " | "));
}

std::string iteration_text(const Party& party) {
    if (party.iterations.size() == 1) return fmt::format(" in iteration {}", party.iterations[0]);
    return party.iterations.empty() ? "" : fmt::format(" in iterations ({})", fmt::join(party.iterations, ","));
}

std::string arguments_text(const Party& party) {
    if (party.barrier->scope == ir::Scope::Mask) return fmt::format(" with the mask {:#010x}", party.arguments.back());
    if (party.barrier->scope == ir::Scope::Named)
        return fmt::format(" at barrier {} for {} threads", party.arguments[1], party.arguments[2]);
    if (party.barrier->name.empty()) return " with " + flags_text(party.arguments[0]);
    // A wider argument is cut into words, which would mean little.
    return party.arguments.size() == 1 ? fmt::format(" with the argument {}", party.arguments[0]) : "";
}

/// "barrier 2 of 3", which is all that a module without lines can say of one. Each call of a helper counts.
std::string ordinal(const DiagnosticBuilder& builder, const Party& party) {
    if (!builder.is_listed(party.site) || !party.barrier->name.empty()) return "";
    const ir::Kernel& kernel = builder.kernel();
    const auto lines_to = [&](ir::SiteId site) {
        std::vector<std::uint32_t> lines;
        for (; site != ir::none; site = kernel.sites[site].caller) lines.insert(lines.begin(), kernel.sites[site].line);
        return lines;
    };
    std::size_t before = 0;
    std::size_t all = 0;
    for (const ir::Barrier& other : kernel.barriers) {
        if (!other.name.empty()) continue;
        ++all;
        before += lines_to(other.site) < lines_to(party.site) ? 1 : 0;
    }
    return fmt::format("barrier {} of {}", before + 1, all);
}

void note_prints(DiagnosticBuilder& builder, const std::vector<Party>& parties) {
    constexpr std::size_t max_lines = 4;
    constexpr std::size_t max_width = 200;
    std::vector<std::string> shown;
    for (const Party& party : std::span(parties).first(std::min(parties.size(), max_parties))) {
        std::vector<std::string_view> lines = support::lines_of(party.printed);
        std::erase(lines, "");
        if (lines.empty()) continue;
        shown.push_back(builder.name({party.printer}) + " printed this before it left:");
        // An error and its trace come last.
        const auto error = std::ranges::find_if(lines, [](std::string_view line) { return line.starts_with("ERROR"); });
        const std::size_t first =
            error != lines.end() ? error - lines.begin() : lines.size() - std::min(lines.size(), max_lines);
        for (std::size_t i = first; i < std::min(lines.size(), first + max_lines); ++i)
            shown.push_back("  " + shortened(lines[i], max_width));
    }
    if (!shown.empty()) builder.note("printed", fmt::format("{}", fmt::join(shown, "\n")));
}

std::string activity(const DiagnosticBuilder& builder, const Party& party, bool with_flags) {
    switch (party.state) {
    case State::Waiting: {
        const std::string which = ordinal(builder, party);
        return builder.name(party.items, "wait") + (which.empty() ? " here" : " at " + which) + iteration_text(party) +
               (with_flags || party.barrier->scope >= ir::Scope::Mask ? arguments_text(party) : "");
    }
    case State::Returned: return builder.name(party.items) + " left the kernel";
    case State::Ended: return builder.name(party.items) + " ran to the end of the kernel";
    case State::Padding:
    case State::Masked: return builder.name(party.items) + " left at once, being padding";
    case State::Running: break;
    }
    return builder.name(party.items) + (party.items.size() == 1 ? " is" : " are") + " still in this loop";
}

bool shows_flags(const std::vector<Party>& parties) {
    return std::ranges::any_of(parties, [&](const Party& party) {
        return party.barrier == parties[0].barrier && party.arguments != parties[0].arguments;
    });
}

void label_parties(DiagnosticBuilder& builder, const std::vector<Party>& parties) {
    const std::size_t shown = std::min(parties.size(), max_parties);
    for (std::size_t i = 0; i < shown; ++i) {
        const std::string text = activity(builder, parties[i], shows_flags(parties));
        if (parties[i].site == ir::none) builder.note("others", text);
        else builder.label(parties[i].site, text);
    }
    for (std::size_t i = 0; i < shown; ++i) builder.label_calls(parties[i].site, parties[i].items);
}

/// One character per item, in rows as the group has them.
void draw_map(DiagnosticBuilder& builder, const std::vector<Party>& parties) {
    std::string marks(builder.group().items(), '_');
    std::vector<std::string> legend;
    const auto explain = [&](const std::string& entry) {
        if (std::ranges::find(legend, entry) == legend.end()) legend.push_back(entry);
    };
    const auto waiting = std::ranges::count(parties, State::Waiting, &Party::state);
    for (std::size_t i = 0; i < parties.size(); ++i) {
        const Party& party = parties[i];
        char mark = party.state == State::Running ? '~' : '.';
        if (party.state != State::Waiting) {
            explain(party.state == State::Running ? "~ running" : ". left");
        } else if (i >= max_parties) {
            mark = '*';
            explain("* waiting elsewhere");
        } else {
            mark = static_cast<char>('B' + i);
            explain(waiting == 1 ? "B at the barrier"
                                 : mark + whereabouts(builder.kernel(), party, shows_flags(parties)));
        }
        for (const std::uint32_t item : party.items) marks[item] = mark;
    }
    if (marks.find('_') != std::string::npos) explain("_ not concerned");
    const std::size_t row = builder.group().size[0] >= 4 || marks.size() <= 16 ? builder.group().size[0] : map_width;
    const std::size_t width = row < marks.size() && row <= map_width && marks.size() / row <= 32 ? row : map_width;
    std::string text = fmt::format("{}   ({})", marks.substr(0, width), fmt::join(legend, ", "));
    for (std::size_t first = width; first < marks.size(); first += width) text += "\n" + marks.substr(first, width);
    builder.note("items", text);
}

void label_parting(DiagnosticBuilder& builder, const Parting& parting, const Items& stayed) {
    const std::string first = builder.name(parting.outcome ? parting.items : stayed);
    const std::string second = builder.name(parting.outcome ? stayed : parting.items);
    builder.label(parting.site, parting.is_switch
                                    ? fmt::format("they part here: one case for {}, others for {}", first, second)
                                    : fmt::format("they part here: true for {}, false for {}", first, second));
}

struct Explanation {
    const char* singular;
    const char* plural;
    const char* help;
};

constexpr std::array explanations{
    Explanation{"that the other one never reaches", "that the other {} never reach",
                "guard the work before and after the barrier, and let every item reach it"},
    Explanation{"while the other one waits at a different one", "while the other {} wait at a different one",
                "all items must reach the same barrier: move it out of the branch"},
    Explanation{"that the other one reaches through a different call",
                "that the other {} reach through a different call",
                "all items must come by the same call: choose the arguments in the branch, and call once after it"},
    Explanation{"that the other one reaches in a different loop iteration",
                "that the other {} reach in a different loop iteration",
                "give every item the same number of iterations, and guard the work inside the loop"},
    Explanation{"to which the other one passes different flags", "to which the other {} pass different flags",
                "pass the same flags in every item"},
};

/// For a barrier that names who is to come.
Diagnostic describe_unmet(DiagnosticBuilder builder, const Party& first, std::uint64_t count) {
    const ir::Barrier& barrier = *first.barrier;
    if (count > 1) builder.note("count", fmt::format("{} groups; this is the first", count));
    const std::string waiting = fmt::format("{} of {} wait{}", builder.name(first.items), builder.group_name(),
                                            first.items.size() == 1 ? "s" : "");
    if (barrier.scope == ir::Scope::Named) {
        builder.note("help", "let as many threads arrive as the count says, in whole warps and with the same count");
        return builder.finish(
            fmt::format("{} at the named barrier {}, which is never complete", waiting, first.arguments[1]));
    }
    builder.note("help", "name only the lanes that make the call, as __ballot_sync gives them before the branch, and "
                         "pass one mask in all");
    return builder.finish(
        fmt::format("{} at {} for lanes of the mask {:#010x} that never make that call with that mask", waiting,
                    barrier.name.empty() ? "__syncwarp" : barrier.name, first.arguments.back()));
}

} // namespace

std::string whereabouts(const ir::Kernel& kernel, const Party& party, bool with_flags) {
    std::string text;
    for (ir::SiteId site = party.site; site != ir::none; site = kernel.sites[site].caller)
        text += fmt::format(" {} line {}", text.empty() ? "on" : "via", kernel.sites[site].line);
    return text + iteration_text(party) +
           (with_flags && party.barrier->name.empty() && party.barrier->scope < ir::Scope::Mask
                ? fmt::format(" with flags {}", party.arguments[0])
                : "");
}

std::string activity_among(const DiagnosticBuilder& builder, const std::vector<Party>& parties, const Party& party) {
    return activity(builder, party, shows_flags(parties));
}

Diagnostic describe(DiagnosticBuilder builder, const Divergence& divergence, std::uint64_t count) {
    const Party& first = divergence.parties[0];
    label_parties(builder, divergence.parties);
    for (const Parting& parting : divergence.partings) label_parting(builder, parting, first.items);
    draw_map(builder, divergence.parties);
    note_prints(builder, divergence.parties);

    if (first.barrier->scope >= ir::Scope::Mask) return describe_unmet(std::move(builder), first, count);
    const Difference kind = difference(builder.kernel(), first, divergence.parties[1]);
    const bool is_mixed =
        std::any_of(divergence.parties.begin() + 1, divergence.parties.end(),
                    [&](const Party& party) { return difference(builder.kernel(), first, party) != kind; });
    const bool is_in_loop = kind == Difference::Absent && !first.iterations.empty() && first.iterations.back() > 1;
    const Explanation& explanation = explanations.at(static_cast<std::size_t>(kind));
    std::size_t total = 0;
    for (const Party& party : divergence.parties) total += party.items.size();
    const std::size_t others = total - first.items.size();
    std::string ending = fmt::format(fmt::runtime(others == 1 ? explanation.singular : explanation.plural), others);
    if (is_mixed) ending = fmt::format("while the other {} are elsewhere", others);
    else if (is_in_loop) ending += " again";

    const ir::Barrier& barrier = *first.barrier;
    const char* help =
        is_in_loop ? explanations[static_cast<std::size_t>(Difference::OtherIteration)].help : explanation.help;
    if (!barrier.name.empty() && kind == Difference::OtherFlags && !is_mixed) {
        ending = fmt::format("to which the other {} different arguments",
                             others == 1 ? "one passes" : fmt::format("{} pass", others));
        help = "this argument must be the same in every item";
    } else if (!barrier.name.empty()) {
        help = "let every item make the call; one with nothing to add can pass a neutral value";
    }
    if (divergence.parties[1].state == State::Padding)
        help = "mask the padding items, or let them run with their work guarded";
    if (count > 1) builder.note("count", fmt::format("{} groups; this is the first", count));
    builder.note("help", help);
    const std::string scope = barrier.scope == ir::Scope::Group
                                  ? ""
                                  : fmt::format("sub-group {} of ", first.items[0] / builder.sub_group_size());
    if (const std::string which = ordinal(builder, first); !which.empty())
        ending += fmt::format(" ({} in kernel {})", which, builder.kernel().name);
    return builder.finish(fmt::format("{} of {} work-items in {}{} wait{} at a {} {}", first.items.size(), total, scope,
                                      builder.group_name(), first.items.size() == 1 ? "s" : "",
                                      barrier.name.empty() ? "barrier" : "call of " + barrier.name, ending));
}

Diagnostic describe(DiagnosticBuilder builder, const Deadlock& deadlock, std::uint64_t count) {
    if (deadlock.lack != Deadlock::Lack::None) return describe_lack(std::move(builder), deadlock);
    const auto place = [&](const Deadlock::Wait& wait) {
        return element_name(builder.kernel().objects[wait.object], wait.offset);
    };
    Items spinning;
    for (const Party& party : deadlock.parties)
        if (party.state == State::Running) spinning.insert(spinning.end(), party.items.begin(), party.items.end());
    std::ranges::sort(spinning);

    const auto waits = std::span(deadlock.waits).first(std::min(deadlock.waits.size(), max_parties));
    std::vector<std::string> lines;
    for (const Deadlock::Wait& wait : waits) {
        builder.label(wait.site, builder.name(wait.items, "keep") + " reading this");
        builder.label_calls(wait.site, wait.items);
        lines.push_back(fmt::format("{} for {}{}", builder.name(wait.items, "wait"), place(wait),
                                    wait.holder == ir::none ? "" : ", last changed by " + builder.name({wait.holder})));
    }
    for (const Party& party : deadlock.parties)
        if (party.state == State::Waiting && lines.size() < 2 * max_parties)
            lines.push_back(
                fmt::format("{} at a barrier for {}", builder.name(party.items, "wait"), builder.name(spinning)));
    std::vector<Party> parties = deadlock.parties;
    // The loops have their labels.
    if (!waits.empty()) std::erase_if(parties, [](const Party& party) { return party.state == State::Running; });
    label_parties(builder, parties);
    for (const Deadlock::Wait& wait : waits)
        builder.label(wait.writer, "this could change it, but no item will get here");
    draw_map(builder, deadlock.parties);
    if (!lines.empty()) builder.note("waits", fmt::format("{}", fmt::join(lines, "\n")));
    if (count > 1) builder.note("count", fmt::format("{} groups; this is the first", count));
    if (deadlock.unstarted_groups > 0)
        builder.note("groups", fmt::format("all that can run at once are stuck, so {} never started",
                                           support::counted(deadlock.unstarted_groups, "group")));

    const char* help =
        "make sure that some item still writes it: release each lock on every path, and take locks in one order";
    if (deadlock.unstarted_groups > 0)
        help = "a device runs only so many groups at once, so a group may wait for earlier ones alone";
    if (std::ranges::count(deadlock.parties, State::Waiting, &Party::state) > 0)
        help = "write what is waited for before the barrier, or wait for it after";
    if (waits.empty()) {
        builder.note("help", "check the loop's condition, and that each iteration moves towards it");
        return builder.finish(
            fmt::format("{} of {} never leave{} a loop: nothing that decides its end changes any more",
                        builder.name(spinning), builder.group_name(), spinning.size() == 1 ? "s" : ""));
    }
    builder.note("help", help);
    return builder.finish(fmt::format("{} of {} wait{} for {}, which can no longer change",
                                      builder.name(waits[0].items), builder.group_name(),
                                      waits[0].items.size() == 1 ? "s" : "", place(waits[0])));
}

Diagnostic describe(const Subject& subject, const Interruption& interruption, Kind kind, std::string_view reason) {
    DiagnosticBuilder builder(subject, interruption.group, kind, 1);
    std::vector<Party> running_first = interruption.parties;
    std::ranges::stable_partition(running_first, [](const Party& party) { return party.state == State::Running; });
    label_parties(builder, running_first);
    draw_map(builder, interruption.parties);
    const Party& first = running_first[0];
    std::string message =
        fmt::format("{} with {} of {} in a loop", reason, builder.name(first.items), builder.group_name());
    if (first.site != ir::none) {
        const ir::Site& site = subject.kernel.sites[first.site];
        message += fmt::format(" at {}:{}", subject.program.files[site.file].path, site.line);
    }
    return builder.finish(message);
}

} // namespace ki::report

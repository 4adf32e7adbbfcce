// The wording of no-forward-progress.
#include "report/phrases.hpp"

#include <fmt/format.h>

namespace ki::report {

Diagnostic describe_lack(DiagnosticBuilder builder, const Deadlock& deadlock) {
    const Deadlock::Wait& wait = deadlock.waits.at(0);
    const std::string waiting = fmt::format("{} of {} wait{} for {}", builder.name(wait.items), builder.group_name(),
                                            wait.items.size() == 1 ? "s" : "",
                                            element_name(builder.kernel().objects[wait.object], wait.offset));
    builder.label(wait.site, builder.name(wait.items, "keep") + " reading this");
    builder.label_calls(wait.site, wait.items);
    if (deadlock.lack == Deadlock::Lack::ResidentGroups) {
        builder.label(wait.writer, "another group would change it here");
        builder.note("note", "a device starts groups in any order, and may start no more until this one has ended");
        builder.note("help", "number the groups by an atomic ticket and wait only for lower tickets, or split the "
                             "kernel into two launches");
        return builder.finish(waiting + ", which needs a group that has not started");
    }
    builder.label(wait.writer, builder.name({wait.holder}, "change") + " it here, and must first overtake the loop");
    builder.note("note", "a device may run a sub-group in lock step, where no item goes on until all have left a loop");
    builder.note("help", "release a lock inside the loop that takes it, or let one item of each sub-group take it");
    return builder.finish(waiting + ", which needs an item of the same sub-group to run on its own");
}

} // namespace ki::report

// Puts the state of a whole group into few words. Each text is of whole lines.
#pragma once

#include "hosts/debug/session.hpp"

namespace ki::debug {

/// A source line with its number.
std::string source_line(const findings::Subject& subject, std::uint32_t file, std::uint32_t line);

/// "wait at the barrier on line 7 in iteration 2", for the party's number of items.
std::string activity_of(const Session& session, const findings::Party& party);
/// Who is running, waiting or gone, and where.
std::string explain_items(const Session& session);

/// An expression's value in every item, folded.
std::string explain_values(Session& session, const Expression& expression, unsigned base);

/// The branches that parted the items, with their operands, and the arguments in which items differ at a barrier.
std::string explain_parting(Session& session);

} // namespace ki::debug

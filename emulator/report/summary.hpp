// All that came of a run or a program, for the renderers of whole results.
#pragma once

#include "report/profile.hpp"

namespace ki::report {

struct Summary {
    std::vector<Diagnostic> findings;
    std::vector<Diagnostic> stops; ///< Where the items were in launches that did not finish.
    std::string error;
    std::uint64_t suppressed = 0;
    std::uint64_t omitted = 0;
    std::uint64_t launches = 0;
    std::vector<Profile> profiles;

    std::string launches_text() const { return std::to_string(launches) + (launches == 1 ? " launch" : " launches"); }

    /// A cause that both have is counted, not repeated.
    void merge(Summary other);
};

/// For another process of this version.
std::string serialize(const Summary& summary);
Summary deserialize_summary(std::string_view bytes);

} // namespace ki::report

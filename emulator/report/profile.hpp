// The work of a kernel by source line.
#pragma once

#include "findings/work.hpp"
#include "report/wording.hpp"

namespace ki::report {

struct Profile {
    struct File {
        ir::SourceFile source; ///< Without a path for the code that has no line.
        std::map<std::uint32_t, Work> lines;
    };

    std::string kernel;
    std::uint64_t launches = 1;
    bool has_lanes = false; ///< Whether Work::lanes means anything.
    std::vector<File> files;
    /// Such as "printf at sum.cl:7". A launch that comes to one runs in the interpreter.
    std::vector<std::string> no_native_code_for;

    Work total() const;
};

inline constexpr std::string_view why_no_lanes =
    "the share of active lanes needs --seed 0, and another engine than fiber";

/// `by_site` ends with the work of no site.
Profile make_profile(const Subject& subject, std::span<const Work> by_site, bool has_lanes,
                     std::span<const findings::Obstacle> obstacles);

/// Adds it to that of the same kernel and source, if there is one.
void add_profile(std::vector<Profile>& profiles, Profile profile);

/// A table for a terminal.
std::string render_text(const Profile& profile, bool colour);

} // namespace ki::report

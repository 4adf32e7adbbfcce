// A generated kernel, as a tree that can be cut down.
#pragma once

#include "protocol/backend.hpp"

namespace ki::conformance {

struct Statement {
    /// Lines of code, in which each `@` stands for the next expression and each line `$` for the next block.
    std::string text;
    std::vector<std::string> expressions;
    std::vector<std::vector<Statement>> blocks;
};
using Block = std::vector<Statement>;

struct Program {
    Sizes groups;
    Sizes group_size;
    Block body;

    /// In the suite's language, with only the declarations that the body needs.
    std::string source() const;
    /// Launches it, and returns its results. Throws what the back end does.
    std::vector<std::uint32_t> run_on(Backend& backend) const;
    /// As a file for `ki-emu run`, which expects `results`.
    std::string as_opencl(const std::string& about, const std::vector<std::uint32_t>& results) const;
};

/// It ends, and has neither races nor any other undefined behaviour.
Program generate_program(std::uint64_t seed);

} // namespace ki::conformance

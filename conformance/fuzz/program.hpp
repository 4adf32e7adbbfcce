// A generated kernel, as a tree that can be cut down.
#pragma once

#include "suite/reproducer.hpp"

namespace ki::conformance {

enum class Construct : std::uint8_t {
    Plain,
    If,
    Switch,
    Loop,
    RaggedLoop,
    Break,
    Return,
    Goto,
    Call,
    Atomic,
    PrivateArray
};

struct Statement {
    /// Lines of code, in which each `@` stands for the next expression and each line `$` for the next block.
    std::string text;
    std::vector<std::string> expressions;
    std::vector<std::vector<Statement>> blocks;
    Construct construct = Construct::Plain;
};
using Block = std::vector<Statement>;

/// Whether an expression has one of the variables in which items differ.
bool differs_between_items(const std::string& expression);

struct Program {
    Sizes groups;
    Sizes group_size;
    Block body;

    /// In the suite's language, with only the declarations that the body needs.
    std::string source() const;
    /// Its launch, with no element yet known to be wrong.
    Reproducer reproducer() const;
    /// Launches it, and returns its results. Throws what the back end does.
    std::vector<std::uint32_t> run_on(Backend& backend) const;
    /// As a file for `ki-emu run`, which expects `results`.
    std::string as_opencl(const std::string& about, const std::vector<std::uint32_t>& results) const;
};

/// It ends, and has neither races nor any other behaviour that the dialect leaves undefined.
Program generate_program(std::uint64_t seed, const Dialect& dialect = opencl_3_dialect);

} // namespace ki::conformance

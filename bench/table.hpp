// Times rows of workloads on columns of contenders, checks that they agree, and prints a Markdown table.
#pragma once

#include "contenders.hpp"

namespace ki::bench {

struct Row {
    std::string title;
    std::string path;
    std::string options; ///< On top of the file's own.
};

struct Effort {
    double seconds = 0.2;
    unsigned rounds = 5;
};

struct Table {
    std::vector<Row> rows;
    std::vector<Contender> columns;
    /// By row and column: milliseconds in a column that is its own baseline, and otherwise the ratio to that.
    std::vector<std::vector<std::optional<double>>> cells;

    /// Prints each row once it is measured. Returns whether everything ran and agreed.
    bool fill(const Effort& effort);
    /// The geometric mean of the cells that a column has.
    std::optional<double> mean(std::size_t column) const;
};

} // namespace ki::bench

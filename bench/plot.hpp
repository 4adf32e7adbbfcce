// Draws how the peers in a table compare with its first column.
#pragma once

#include "table.hpp"

namespace ki::bench {

std::string plot_as_svg(const Table& table);

} // namespace ki::bench

// This folder is about findings, so it calls their types by their short names.
#pragma once

namespace ki::findings {}

namespace ki::report {
using namespace findings;
} // namespace ki::report

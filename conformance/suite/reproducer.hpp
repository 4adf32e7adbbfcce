// All that it takes to make a failed launch again.
#pragma once

#include "protocol/backend.hpp"
#include "suite/values.hpp"

namespace ki::conformance {

struct Reproducer {
    struct Element {
        std::size_t buffer = 0;
        std::size_t index = 0;
        Real expected = 0;
    };
    static constexpr std::size_t max_wrong = 5;

    std::vector<Array> buffers; ///< As they are before the launch, by their numbers.
    Launch launch;
    unsigned launches = 0; ///< Zero if compiling fails.
    std::vector<Element> wrong; ///< Empty for a crash, hang or error.
};

} // namespace ki::conformance

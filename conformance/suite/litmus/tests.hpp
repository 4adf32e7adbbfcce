// The litmus tests of the suite.
#pragma once

#include "suite/litmus/model.hpp"

#include <string>

namespace ki::conformance::litmus {

struct NamedTest {
    std::string name; ///< Its clause's, and its own.
    Test test;
};

std::vector<NamedTest> all_tests();

} // namespace ki::conformance::litmus

#pragma once

#include <cfenv>

namespace ki::opencl {

/// A kernel's rounding must not follow what the host has set for its own.
class PlainEnvironment {
public:
    PlainEnvironment() {
        std::fegetenv(&m_floats);
        std::fesetenv(FE_DFL_ENV);
    }
    PlainEnvironment(const PlainEnvironment&) = delete;
    PlainEnvironment& operator=(const PlainEnvironment&) = delete;
    ~PlainEnvironment() { std::fesetenv(&m_floats); }

private:
    std::fenv_t m_floats{};
};

} // namespace ki::opencl

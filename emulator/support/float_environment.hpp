#pragma once

#include <cfenv>

namespace ki::support {

/// Gives this thread the default floating-point environment while it exists. A host may have changed the rounding, or
/// flush subnormals as -ffast-math makes it do, and a kernel's bits must not follow that.
class DefaultFloatEnvironment {
public:
    DefaultFloatEnvironment() {
        std::fegetenv(&m_saved);
        std::fesetenv(FE_DFL_ENV);
    }
    DefaultFloatEnvironment(const DefaultFloatEnvironment&) = delete;
    DefaultFloatEnvironment& operator=(const DefaultFloatEnvironment&) = delete;
    ~DefaultFloatEnvironment() { std::fesetenv(&m_saved); }

private:
    std::fenv_t m_saved{};
};

} // namespace ki::support

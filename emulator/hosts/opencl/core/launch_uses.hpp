// What a launch does to its memory objects, for the checks that span commands.
#pragma once

#include "exec/check/footprint.hpp"
#include "hosts/opencl/core/launch.hpp"

namespace ki::opencl {

/// It lives while the launch runs. Recording the very bytes slows a kernel, so that is done only where a check needs
/// it.
class LaunchUses {
public:
    explicit LaunchUses(const Launch& launch);

    /// Returns null if the bytes of that argument are not recorded.
    check::Footprint* footprint(std::size_t argument) const { return m_arguments[argument].footprint.get(); }
    /// Returns the offsets in its allocation that the launch has read, if they are recorded.
    support::ByteSet bytes_read(std::size_t argument) const;
    /// Checks the launch against other commands and the host, once it has run.
    void finish() const;

private:
    struct Argument {
        std::optional<DeviceAccess> access;
        std::unique_ptr<check::Footprint> footprint;
    };

    const Launch& m_launch;
    const std::vector<unsigned>& m_kinds;
    std::vector<Argument> m_arguments;
};

} // namespace ki::opencl

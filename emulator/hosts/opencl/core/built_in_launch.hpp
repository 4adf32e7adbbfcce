// The launch of a built-in kernel, or of several that are fused.
#pragma once

#include "hosts/opencl/core/launch.hpp"

namespace ki::opencl {

class BuiltInLaunch {
public:
    /// Throws if an argument is missing or released, or if they do not go together.
    explicit BuiltInLaunch(const KernelObject& kernel);

    /// Takes on a launch that comes next, if no program could tell. Returns whether it has.
    bool fuse(const BuiltInLaunch& next);
    /// Empty unless it has fused any.
    std::string fusion_text() const;

    /// Runs it, and reports what it finds.
    void operator()() const;

private:
    /// Each has the launch of its index, which keeps its tensors alive.
    std::vector<tensors::Call> m_chain;
    std::vector<Launch> m_launches;
};

} // namespace ki::opencl

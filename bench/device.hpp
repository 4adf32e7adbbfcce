// One workload, loaded on something that can run it.
#pragma once

#include "runtime/compiler.hpp"
#include "session/arguments/arguments.hpp"
#include "session/run.hpp"

#include <cstring>

namespace ki::bench {

struct Workload {
    explicit Workload(session::Options loaded)
        : options(std::move(loaded)), compilation(session::compile(options)),
          kernel(runtime::choose_kernel(compilation, options.kernel)), range(session::range_for(options, kernel)),
          arguments(kernel, options) {}

    /// The positions of the arguments that a kernel can change.
    std::vector<std::size_t> buffers() const {
        std::vector<std::size_t> found;
        for (std::size_t i = 0; i < kernel.parameters.size(); ++i)
            if (kernel.parameters[i].space == ir::Space::Global) found.push_back(i);
        return found;
    }

    session::Options options;
    ir::Compilation compilation;
    const ir::Kernel& kernel;
    ir::Range range;
    session::Arguments arguments;
};

class Device {
public:
    Device() = default;
    Device(const Device&) = delete;
    Device& operator=(const Device&) = delete;
    virtual ~Device() = default;

    virtual std::string version() const = 0;
    /// Returns when the kernel has finished.
    virtual void launch() = 0;
    virtual std::string read(std::size_t argument) = 0;
    virtual void write(std::size_t argument, const std::string& bytes) = 0;
};

/// Works on the workload's own buffers.
class HostDevice : public Device {
public:
    explicit HostDevice(const Workload& workload) : m_workload(workload) {}

    std::string read(std::size_t index) override {
        return {reinterpret_cast<const char*>(argument(index).data), argument(index).size};
    }
    void write(std::size_t index, const std::string& bytes) override {
        std::memcpy(argument(index).data, bytes.data(), bytes.size());
    }

protected:
    const runtime::Argument& argument(std::size_t index) const { return m_workload.arguments.views[index]; }

    const Workload& m_workload;
};

/// The first device of the first platform that the ICD loader offers.
std::unique_ptr<Device> make_opencl_device(const Workload& workload);

} // namespace ki::bench

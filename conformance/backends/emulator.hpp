// ki-emu as a back end. Any finding is an error, which proves the cases that pass free of undefined behaviour.
#pragma once

#include "backends/host_buffers.hpp"
#include "ir/compilation.hpp"
#include "session/launcher.hpp"

namespace ki::conformance {

struct EmulatorSettings {
    runtime::EngineKind engine = runtime::EngineKind::Simd;
    std::uint32_t sub_group_size = ir::default_sub_group_size;
    bool is_checking = true;
    bool is_cuda = false; ///< Kernels are compiled and checked as CUDA, and not as OpenCL C.
};

class Emulator : public BackendOnHost {
public:
    explicit Emulator(EmulatorSettings settings);

    Device device() override;
    std::uint64_t compile(const std::string& source) override;
    std::string launch(const Launch& launch) override;
    JobResult run_tensors(const TensorJob& job) override;

protected:
    virtual void adjust(ir::Kernel& /*kernel*/) {}

private:
    EmulatorSettings m_settings;
    session::Options m_options;
    ir::Compilation m_compilation;
    ir::Kernel m_code;
    std::optional<session::Launcher> m_launcher;
};

} // namespace ki::conformance

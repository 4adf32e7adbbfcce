// Gets native code from the cache, or has ki-compile make it while launches go on.
#pragma once

#include "exec/native/code.hpp"
#include "runtime/cache.hpp"
#include "runtime/compiler.hpp"
#include "support/process.hpp"

namespace ki::runtime {

class CodeJob {
public:
    /// Only looks in the cache.
    CodeJob(const Compiler& compiler, const ir::native::Request& request);

    /// Starts the compiler, unless the job is over or running.
    void start();
    bool is_running() const { return m_process != nullptr; }
    /// These take the compiler's result, if it has ended or once it has.
    void poll();
    void wait(const std::atomic<bool>& stop);

    bool is_over() const { return m_is_over; }
    /// Null unless the job is over and has succeeded.
    const std::shared_ptr<const native::Code>& code() const { return m_code; }

private:
    void finish(const support::ProcessResult& result);
    void fail(std::string_view reason);

    std::filesystem::path m_program;
    std::optional<Cache> m_cache;
    std::string m_kernel;
    std::string m_request;
    std::unique_ptr<support::RunningProcess> m_process;
    std::shared_ptr<const native::Code> m_code;
    bool m_is_over = false;
};

} // namespace ki::runtime

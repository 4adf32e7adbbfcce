#include "runtime/code_job.hpp"

#include "ir/serialize.hpp"

#include <spdlog/spdlog.h>

namespace ki::runtime {

CodeJob::CodeJob(const Compiler& compiler, const ir::native::Request& request)
    : m_program(compiler.program), m_kernel(request.kernel.name), m_request(ir::serialize(request)) {
    if (compiler.cache_folder.empty()) return;
    m_cache.emplace(compiler.cache_folder, support::stamp_of(m_program));
    const std::optional<std::string> image = m_cache->find_code(m_request);
    if (!image) return;
    spdlog::debug("found native code for {} in the cache", m_kernel);
    m_cache.reset();
    finish({.exit_status = 0, .output = *image});
}

void CodeJob::fail(std::string_view reason) {
    spdlog::debug("no native code for {}: {}", m_kernel, reason);
    m_is_over = true;
}

void CodeJob::start() {
    if (m_is_over || is_running()) return;
    spdlog::debug("generating native code for {}", m_kernel);
    try {
        m_process = std::make_unique<support::RunningProcess>(
            support::Process{.command = {m_program.string(), "--native"}, .input = m_request});
    } catch (const std::runtime_error& error) {
        fail(error.what());
    }
}

void CodeJob::poll() {
    if (is_running() && m_process->has_ended()) finish(std::exchange(m_process, nullptr)->wait(nullptr));
}

void CodeJob::wait(const std::atomic<bool>& stop) {
    if (!is_running()) return;
    const support::ProcessResult result = std::exchange(m_process, nullptr)->wait(&stop);
    if (!stop) finish(result);
}

/// Any failure leaves the kernel to the interpreter, which gives the same verdict.
void CodeJob::finish(const support::ProcessResult& result) {
    try {
        if (result.exit_status != 0) throw std::runtime_error("the compiler failed: " + result.errors);
        m_code = std::make_shared<const native::Code>(ir::read_image(result.output));
        if (m_cache) m_cache->store_code(m_request, result.output);
        m_is_over = true;
        m_request = {};
    } catch (const std::runtime_error& error) {
        fail(error.what());
    }
}

} // namespace ki::runtime

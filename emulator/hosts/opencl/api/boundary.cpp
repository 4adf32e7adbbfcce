#include "hosts/opencl/api/boundary.hpp"

namespace ki::opencl {

const Vocabulary& vocabulary() {
    static constexpr Vocabulary words{
        .order = {.across_queues = "put the event of (1) in the wait list of (2), or call clFinish on its queue first",
                  .within_queue = "the queue is out of order: put the event of (1) in the wait list of (2), or enqueue "
                                  "a barrier between them",
                  .within_recording =
                      "the command buffer's queue is out of order: put the sync point of (1) in the wait list of "
                      "(2), or record a barrier between them",
                  .host =
                      "wait first, with clFinish, clWaitForEvents or a blocking command; clFlush waits for nothing"},
        .copy = "copy it with a command",
        .unified = {"shared allocation", "shared allocation", "shared allocation"}};
    return words;
}

cl_int current_error(const char* call) {
    try {
        throw;
    } catch (const Error& error) {
        if (options().explains_errors)
            process_log().say(fmt::format("{} returns {}: {}", call, error_name(error.code), error.what()));
        return error.code;
    } catch (const std::bad_alloc&) {
        return CL_OUT_OF_HOST_MEMORY;
    } catch (const std::exception& error) {
        process_log().say(fmt::format("{} fails: {}", call, error.what()));
        return CL_OUT_OF_RESOURCES;
    }
}

} // namespace ki::opencl

#include "hosts/opencl/api/boundary.hpp"

namespace ki::opencl {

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

// A failure of an OpenCL call. It becomes an error code only in api/boundary.hpp.
#pragma once

#include <CL/cl.h>
#include <fmt/format.h>

#include <stdexcept>

namespace ki::opencl {

struct Error : std::runtime_error {
    Error(cl_int error_code, const std::string& reason) : std::runtime_error(reason), code(error_code) {}
    cl_int code;
};

[[noreturn]] void fail(cl_int code, std::string_view reason, fmt::format_args details);

/// `reason` says what is wrong if `holds` is false.
template <class... Details>
void require(bool holds, cl_int code, fmt::format_string<const Details&...> reason, const Details&... details) {
    if (!holds)
        fail(code, {fmt::string_view(reason).data(), fmt::string_view(reason).size()},
             fmt::make_format_args(details...));
}

/// "CL_INVALID_VALUE"
std::string error_name(cl_int code);

} // namespace ki::opencl

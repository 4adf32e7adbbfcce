// Jobs on tensors, on any OpenCL driver that has the extensions in the draft's form or in PoCL's.
#pragma once

#include "protocol/backend.hpp"

#include <CL/cl.h>

namespace ki::conformance {

inline void check(cl_int status, const char* call) {
    if (status != CL_SUCCESS) throw Refusal(call + (" failed with " + std::to_string(status)));
}

template <class Query, class... Subject> std::string text_of(Query query, Subject... subject) {
    std::size_t size = 0;
    query(subject..., 0, nullptr, &size);
    std::string text(size, '\0');
    query(subject..., size, text.data(), nullptr);
    return text.substr(0, text.find('\0'));
}

struct OpenClHandles {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    cl_kernel kernel; ///< The one that was compiled last.
};

std::set<std::string> tensor_features_of(cl_device_id device);
JobResult run_on_driver(const OpenClHandles& handles, const TensorJob& job);

} // namespace ki::conformance

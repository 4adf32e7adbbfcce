// The functions of extensions that only clGetExtensionFunctionAddress hands out.
#pragma once

#include "ki/cl_tensors.h"

#include <map>
#include <string_view>

namespace ki::opencl {

using Functions = std::map<std::string_view, void*>;

Functions tensor_functions();
Functions built_in_functions();
Functions command_buffer_functions();

cl_int import_from_tensor(cl_command_queue queue, cl_mem tensor, cl_bool is_blocking, const size_t* tensor_origin,
                          const size_t* memory_origin, const size_t* region, const size_t* pitches, cl_mem buffer,
                          void* pointer, cl_uint wait_count, const cl_event* waits, cl_event* event);
cl_int export_to_tensor(cl_command_queue queue, cl_mem tensor, cl_bool is_blocking, const size_t* tensor_origin,
                        const size_t* memory_origin, const size_t* region, const size_t* pitches, cl_mem buffer,
                        const void* pointer, cl_uint wait_count, const cl_event* waits, cl_event* event);

} // namespace ki::opencl

#include "hosts/opencl/api/info.hpp"
#include "hosts/opencl/core/extensions.hpp"
#include "hosts/opencl/core/shared.hpp"

using namespace ki::opencl;

namespace {

using Notify = void(CL_CALLBACK*)(const char*, const void*, size_t, void*);

Ref<Context> make_context(const cl_context_properties* properties, Notify notify, void* user_data) {
    auto context = std::make_shared<Context>();
    context->shared = std::make_shared<SharedMemory>();
    context->properties =
        read_properties(properties, CL_INVALID_PROPERTY, [&](cl_context_properties name, cl_context_properties value) {
            if (name == CL_CONTEXT_PLATFORM) check_platform(std::bit_cast<cl_platform_id>(value));
            if (name == context_host_addresses) return context->has_host_addresses = value == CL_TRUE;
            return name == CL_CONTEXT_PLATFORM ||
                   (name == CL_CONTEXT_INTEROP_USER_SYNC && (value == CL_FALSE || value == CL_TRUE));
        });
    check_callback(notify, user_data);
    // This arranges for the reports that are made at exit.
    process_log();
    if (notify != nullptr) {
        context->on_error = [=](const char* text) { notify(text, nullptr, 0, user_data); };
        add_error_callback(context);
    }
    return context;
}

void describe(const Context& context, cl_context_info name, const Info& info) {
    switch (name) {
    case CL_CONTEXT_REFERENCE_COUNT: return info.put<cl_uint>(context.references());
    case CL_CONTEXT_NUM_DEVICES: return info.put<cl_uint>(1);
    case CL_CONTEXT_DEVICES: return info.handle(the_device());
    case CL_CONTEXT_PROPERTIES: return info.list(context.properties);
    default: Info::unknown(name);
    }
}

} // namespace

KI_API cl_context clCreateContext(const cl_context_properties* properties, cl_uint count, const cl_device_id* devices,
                                  Notify notify, void* user_data, cl_int* error) {
    return create(error, [&] {
        const Ref<Context> context = make_context(properties, notify, user_data);
        require(count > 0, CL_INVALID_VALUE, "there is no device");
        check_devices(count, devices);
        return context->publish();
    });
}

KI_API cl_context clCreateContextFromType(const cl_context_properties* properties, cl_device_type type, Notify notify,
                                          void* user_data, cl_int* error) {
    return create(error, [&] {
        const Ref<Context> context = make_context(properties, notify, user_data);
        check_device_type(type);
        return context->publish();
    });
}

KI_API cl_int clRetainContext(cl_context context) {
    return guard([&] { get<Context>(context)->retain(); });
}

KI_API cl_int clReleaseContext(cl_context context) {
    return guard([&] { get<Context>(context)->release(); });
}

KI_API cl_int clGetContextInfo(cl_context context, cl_context_info name, size_t capacity, void* value, size_t* size) {
    return guard([&] { describe(*get<Context>(context), name, {capacity, value, size}); });
}

KI_API cl_int clSetContextDestructorCallback(cl_context context, void(CL_CALLBACK* callback)(cl_context, void*),
                                             void* user_data) {
    return guard([&] { add_destruction_callback<Context>(context, callback, user_data); });
}

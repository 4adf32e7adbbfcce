// What entry points share: the edge at which exceptions become error codes, and lists of properties.
#pragma once

#include "hosts/opencl/core/device.hpp"
#include "hosts/opencl/core/object.hpp"
#include "hosts/opencl/core/reporter.hpp"

// The functions that OpenCL declares are the ones to export.
#define KI_API extern "C" __attribute__((visibility("default")))

namespace ki::opencl {

/// For a handler: the code of the exception, which is explained if the user asked for that.
cl_int current_error(const char* call);

/// The body of an entry point that returns an error code.
template <class Body> cl_int guard(const Body& body, const char* call = __builtin_FUNCTION()) {
    const char* const outer = std::exchange(current_call, call);
    cl_int code = CL_SUCCESS;
    try {
        body();
    } catch (const std::exception&) {
        code = current_error(call);
    }
    current_call = outer;
    if (are_callbacks_due && *outer == '\0') call_error_callbacks();
    return code;
}

/// The body of one that returns a handle or a pointer.
template <class Body> auto create(cl_int* error, const Body& body, const char* call = __builtin_FUNCTION()) {
    decltype(body()) result = nullptr;
    const cl_int code = guard([&] { result = body(); }, call);
    if (error != nullptr) *error = code;
    return result;
}

template <class T> Ref<T> make_member(Ref<Context> context) {
    auto member = std::make_shared<T>();
    member->context = std::move(context);
    return member;
}

/// Calls `take(name, value)`, which returns whether it knows the name, for each property. Returns the whole list.
template <class Property, class Take>
Properties<Property> read_properties(const Property* list, cl_int code, const Take& take) {
    Properties<Property> all;
    for (; list != nullptr && *list != 0; list += 2) {
        for (std::size_t i = 0; i < all.size(); i += 2)
            require(all[i] != *list, code, "the property {:#x} is given twice", *list);
        require(take(list[0], list[1]), code, "{:#x} is no property of this kind of object", *list);
        all.insert(all.end(), list, list + 2);
    }
    if (list != nullptr) all.push_back(0);
    return all;
}

template <class Callback> void check_callback(Callback callback, const void* user_data) {
    require(callback != nullptr || user_data == nullptr, CL_INVALID_VALUE, "there is user data and no callback");
}

template <class T, class Callback>
void add_destruction_callback(typename T::Api handle, Callback callback, void* user_data) {
    const Ref<T> object = get<T>(handle);
    require(callback != nullptr, CL_INVALID_VALUE, "the callback is null");
    object->on_destruction([=] { callback(handle, user_data); });
}

} // namespace ki::opencl

// What all objects of the API have in common, and the handles by which programs know them.
//
// The loader reads a handle before the driver sees it, so handles are never freed. That of a memory object is never
// used again either, which costs 8 bytes each.
#pragma once

#include "hosts/opencl/core/error.hpp"
#include "session/origin/host_stack.hpp"

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

namespace ki::opencl {

enum class Kind : std::uint8_t { Context, Queue, Memory, Sampler, Program, Kernel, Event, CommandBuffer };

/// A handle starts with the address of the table of entry points, which api/ provides.
const void* dispatch_table();

struct Handle;

class Object : public std::enable_shared_from_this<Object> {
public:
    Object() = default;
    Object(const Object&) = delete;
    Object& operator=(const Object&) = delete;
    virtual ~Object();

    /// Gives the object a handle, of which the program holds one reference. `name` is for reports after its death.
    void* publish(Kind kind, std::string name = {});
    void* raw_handle() const;
    /// The program's. Other objects keep this one alive without counting.
    cl_uint references() const;
    void retain();
    void release();

    /// Such functions are called in reverse order.
    void on_destruction(std::function<void()> callback);

    /// Set by publish() for memory and programs, and for all objects if leaks are reported.
    std::shared_ptr<const session::HostStack> creation;

protected:
    /// For a subclass whose callbacks must see its members.
    void call_destruction_callbacks();
    bool has_destruction_callbacks() const { return !m_callbacks.empty(); }

private:
    Handle* m_handle = nullptr;
    std::vector<std::function<void()>> m_callbacks;
};

template <class T> using Ref = std::shared_ptr<T>;

/// Throws the kind's own error, or `code`, unless the handle is of a living object of that kind.
Ref<Object> find_object(const void* handle, Kind kind, cl_int code);

/// Reports the objects to which the program still holds references.
void report_leaks();

template <Kind kind_of_object, class ApiHandle> struct ObjectOf : Object {
    using Api = ApiHandle;
    static constexpr Kind kind = kind_of_object;

    Api handle() const { return static_cast<Api>(raw_handle()); }
    Api publish(std::string name = {}) { return static_cast<Api>(Object::publish(kind, std::move(name))); }
};

template <class T> Ref<T> get(typename T::Api handle, cl_int code = CL_SUCCESS) {
    return std::static_pointer_cast<T>(find_object(handle, T::kind, code));
}

/// A list of properties as the program gave it, with its zero; empty if it gave none.
template <class Property> using Properties = std::vector<Property>;

/// A second queue may yet come, so the first commands of a context are traced as if it had one.
inline constexpr std::uint64_t always_traced_commands = 32;

struct Context : ObjectOf<Kind::Context, cl_context> {
    Properties<cl_context_properties> properties;
    Ref<class SharedMemory> shared;
    bool has_host_addresses = false; ///< Its kernels may use any.
    std::function<void(const char*)> on_error;

    /// It has had a second queue, or one that is out of order. Until then no two commands can race.
    std::atomic<bool> has_parallel_commands = false;
    std::atomic<std::uint64_t> queues = 0;
    std::atomic<std::uint64_t> commands = 0;
    std::atomic<cl_command_queue> default_device_queue = nullptr;
};

/// An object that belongs to a context.
template <Kind kind, class Api> struct Member : ObjectOf<kind, Api> {
    Ref<Context> context;
};

struct Sampler : Member<Kind::Sampler, cl_sampler> {
    Properties<cl_sampler_properties> properties;
    cl_bool is_normalized = CL_TRUE;
    cl_addressing_mode addressing = CL_ADDRESS_CLAMP;
    cl_filter_mode filter = CL_FILTER_NEAREST;
};

} // namespace ki::opencl

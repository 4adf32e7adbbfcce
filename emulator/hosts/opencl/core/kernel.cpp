#include "hosts/opencl/core/kernel.hpp"

#include "hosts/opencl/core/device.hpp"
#include "hosts/opencl/core/event.hpp"

#include <cstring>

namespace ki::opencl {
namespace {

template <class Api> Api handle_in(const ir::Parameter& parameter, std::size_t size, const void* value) {
    Api handle = nullptr;
    require(size == sizeof(void*), CL_INVALID_ARG_SIZE, "'{}' takes a handle of {} bytes, not {}",
            parameter.declaration, sizeof(void*), size);
    require(value != nullptr || parameter.kind != ir::Parameter::Kind::Queue, CL_INVALID_ARG_VALUE,
            "the value for '{}' is null", parameter.declaration);
    if (value != nullptr) std::memcpy(static_cast<void*>(&handle), value, size);
    return handle;
}

/// OpenCL C lists the modes in the order of the host's constants.
std::string bytes_of(const Sampler& sampler) {
    const std::uint32_t bits = sampler.is_normalized + (2 * (sampler.addressing - CL_ADDRESS_NONE)) +
                               (16 * (1 + sampler.filter - CL_FILTER_NEAREST));
    return {reinterpret_cast<const char*>(&bits), sizeof bits};
}

void check_fit(const ir::Parameter& parameter, const Memory& memory) {
    require(parameter.is_image() == memory.image.has_value() && parameter.image_shape == memory.image_shape &&
                (parameter.kind == ir::Parameter::Kind::Pipe) == memory.pipe.has_value(),
            CL_INVALID_MEM_OBJECT, "{} does not have the type of '{}'", memory.name(), parameter.declaration);
    const cl_mem_flags excluded = (parameter.access != "write_only" ? CL_MEM_WRITE_ONLY : 0) |
                                  (parameter.access != "read_only" ? CL_MEM_READ_ONLY : 0);
    require(!parameter.is_image() || (memory.flags & excluded) == 0, CL_INVALID_ARG_VALUE,
            "the flags of {} deny the access of '{}'", memory.name(), parameter.declaration);
}

} // namespace

KernelObject::KernelObject(Ref<Program> owner, Ref<Executable> built, const ir::Kernel& own_code)
    : program(std::move(owner)), executable(std::move(built)), code(own_code),
      m_arguments(code.declared_parameters().size()) {
    context = program->context;
    ++program->kernels;
    for (std::size_t i = 0; built_in() != nullptr && i < m_arguments.size(); ++i)
        m_arguments[i].is_set = !code.parameters[i].is_pointer();
}

const BuiltIn* KernelObject::built_in() const {
    if (executable->built_ins.empty()) return nullptr;
    return &executable->built_ins[&code - executable->compilation.program.kernels.data()];
}

const ir::Parameter& KernelObject::parameter(cl_uint index) const {
    if (index >= m_arguments.size())
        throw Error(CL_INVALID_ARG_INDEX, fmt::format("there is no argument {} in {}", index, ir::signature(code)));
    return code.parameters[index];
}

void KernelObject::set_argument(cl_uint index, std::size_t size, const void* value) {
    const ir::Parameter& parameter = this->parameter(index);
    ArgumentValue argument{.is_set = true};
    if (parameter.kind == ir::Parameter::Kind::Sampler) {
        argument.bytes = bytes_of(*get<Sampler>(handle_in<cl_sampler>(parameter, size, value)));
    } else if (parameter.kind == ir::Parameter::Kind::Queue) {
        auto* const handle = handle_in<cl_command_queue>(parameter, size, value);
        require(get<Queue>(handle, CL_INVALID_DEVICE_QUEUE)->size.has_value(), CL_INVALID_DEVICE_QUEUE,
                "'{}' takes a queue on the device", parameter.declaration);
        argument.bytes.assign(static_cast<const char*>(value), size);
    } else if (parameter.space == ir::Space::Local) {
        require(value == nullptr, CL_INVALID_ARG_VALUE, "'{}' takes a size and a null value", parameter.declaration);
        require(size > 0, CL_INVALID_ARG_SIZE, "the size for '{}' is zero", parameter.declaration);
        argument.local_size = size;
    } else if (!parameter.is_pointer()) {
        require(value != nullptr, CL_INVALID_ARG_VALUE, "the value for '{}' is null", parameter.declaration);
        require(size == parameter.layout.size, CL_INVALID_ARG_SIZE, "'{}' has {} bytes, not {}", parameter.declaration,
                parameter.layout.size, size);
        argument.bytes.assign(static_cast<const char*>(value), size);
    } else if (auto* const handle = handle_in<cl_mem>(parameter, size, value);
               handle != nullptr || parameter.kind != ir::Parameter::Kind::Plain) {
        const Ref<Memory> memory = get<Memory>(handle);
        require(memory->context == context, CL_INVALID_CONTEXT, "the memory object for '{}' belongs to another context",
                parameter.declaration);
        check_fit(parameter, *memory);
        if (built_in() == nullptr) memory->check_layout_known();
        argument.memory = memory;
        argument.memory_name = memory->name();
    }
    if (built_in() != nullptr && parameter.is_pointer()) built_in()->check_tensor(index, argument.memory.lock().get());
    set_argument(index, std::move(argument));
}

void KernelObject::set_argument(cl_uint index, ArgumentValue argument) {
    const std::scoped_lock lock(m_mutex);
    m_arguments[index] = std::move(argument);
}

void KernelObject::announce(const std::function<void(Announced&)>& change) {
    const std::scoped_lock lock(m_mutex);
    change(m_announced);
}

KernelObject::Announced KernelObject::announced() const {
    const std::scoped_lock lock(m_mutex);
    return m_announced;
}

std::vector<KernelObject::ArgumentValue> KernelObject::arguments() const {
    const std::scoped_lock lock(m_mutex);
    return m_arguments;
}

void KernelObject::copy_settings(const KernelObject& source) {
    const std::scoped_lock lock(m_mutex, source.m_mutex);
    m_arguments = source.m_arguments;
    m_announced = source.m_announced;
}

std::uint32_t KernelObject::sub_group_size() const {
    return code.required_sub_group_size != 0 ? code.required_sub_group_size : options().sub_group_size();
}

std::uint64_t KernelObject::memory_in(ir::Space space) const {
    const std::scoped_lock lock(m_mutex);
    std::uint64_t total = 0;
    for (const ir::Object& object : code.objects)
        if (object.space == space &&
            __builtin_add_overflow(
                total, object.parameter == ir::none ? object.size : m_arguments[object.parameter].local_size, &total))
            return UINT64_MAX;
    return total;
}

} // namespace ki::opencl

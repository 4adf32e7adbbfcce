#include "hosts/opencl/core/device.hpp"

#include "hosts/opencl/core/object.hpp"
#include "session/options/table.hpp"

#include <chrono>

namespace ki::opencl {
namespace {

struct Configuration {
    Configuration() {
        try {
            options = session::options_from_environment();
        } catch (const std::runtime_error& error) {
            fmt::print(stderr, "ki-emu: {}\n", error.what());
            is_valid = false;
        }
    }

    static const Configuration& instance() {
        static const auto* const only = new Configuration;
        return *only;
    }

    session::Options options;
    bool is_valid = true;
};

} // namespace

cl_platform_id the_platform() {
    static const void* handle = dispatch_table();
    return reinterpret_cast<cl_platform_id>(&handle);
}

cl_device_id the_device() {
    static const void* handle = dispatch_table();
    return reinterpret_cast<cl_device_id>(&handle);
}

void check_platform(cl_platform_id platform) {
    require(platform == the_platform(), CL_INVALID_PLATFORM, "the platform is not ki-emu's");
}

void check_device(cl_device_id device) {
    require(device == the_device(), CL_INVALID_DEVICE, "the device is not ki-emu's");
}

void check_devices(cl_uint count, const cl_device_id* devices) {
    require((count == 0) == (devices == nullptr), CL_INVALID_VALUE, "the list of devices does not fit its count of {}",
            count);
    for (cl_device_id device : std::span(devices, count)) check_device(device);
}

const session::Options& options() { return Configuration::instance().options; }

void check_options() { require(Configuration::instance().is_valid, CL_INVALID_VALUE, "an option is wrong"); }

cl_device_type device_type() {
    constexpr std::array<cl_device_type, 3> types{CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_ACCELERATOR};
    return types.at(static_cast<std::size_t>(options().device_type));
}

void check_device_type(cl_device_type type) {
    constexpr cl_device_type usual =
        CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_ACCELERATOR;
    require(type == CL_DEVICE_TYPE_ALL || (type != 0 && (type & ~(usual | CL_DEVICE_TYPE_CUSTOM)) == 0),
            CL_INVALID_DEVICE_TYPE, "{:#x} is no type of device", type);
    // Under `ki-emu exec` there is no other device, so this one stands in for whichever the program wants.
    require((type & (options().results.empty() ? device_type() | CL_DEVICE_TYPE_DEFAULT : usual)) != 0,
            CL_DEVICE_NOT_FOUND, "the device has another type; see KI_EMU_DEVICE_TYPE");
}

std::vector<std::size_t> sub_group_sizes() {
    if (options().device != nullptr && options().sub_group_sizes.empty()) return options().device->sub_group_sizes();
    // A client takes 32 if that is offered, which would undo the user's choice of another size.
    if (options().sub_group_size() != ir::default_sub_group_size) return {options().sub_group_size()};
    return {1, 2, 4, 8, 16, 32, 64};
}

std::size_t max_sub_groups() { return (options().max_group_size + sub_group_sizes()[0] - 1) / sub_group_sizes()[0]; }

cl_ulong now() {
    return static_cast<cl_ulong>(std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count());
}

} // namespace ki::opencl

#include "backends/opencl_tensors.hpp"

#include "tensors/opencl_numbers.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <deque>

namespace ki::conformance {
namespace {

using Commands = struct _cl_command_buffer_khr*;

void* address_of(cl_device_id device, const char* name) {
    cl_platform_id platform = nullptr;
    clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(void*), static_cast<void*>(&platform), nullptr);
    return clGetExtensionFunctionAddressForPlatform(platform, name);
}

/// Zero if the device lacks it.
cl_version version_of(cl_device_id device, std::string_view extension) {
    std::vector<cl_name_version> all(256);
    clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS_WITH_VERSION, std::span(all).size_bytes(), all.data(), nullptr);
    const auto found =
        std::ranges::find(all, extension, [](const cl_name_version& entry) { return std::string_view(entry.name); });
    return found == all.end() ? 0 : found->version;
}

struct Description {
    explicit Description(const JobTensor& tensor) {
        own = {static_cast<cl_uint>(tensor.shape.size()), tensors::number_of(tensors::type_named(tensor.type))};
        std::ranges::copy(tensor.shape, own.shape);
        std::ranges::copy(tensor.leading_dims, pitched.leading_dims);
        std::ranges::copy(tensor.leading_strides, pitched.leading_strides);
        if (tensor.layout == "opaque") return;
        const auto* const found = std::ranges::find(tensors::ml_layouts, tensor.layout, &tensors::MlLayout::name);
        ml.ml_type = CL_TENSOR_LAYOUT_ML_C_EXP + (found - tensors::ml_layouts.begin());
        const bool is_ml = found != tensors::ml_layouts.end();
        own.layout = is_ml ? static_cast<void*>(&ml) : &pitched;
        own.layout_type =
            is_ml ? CL_TENSOR_LAYOUT_ML_EXP
                  : (tensor.layout == "blas" ? CL_TENSOR_LAYOUT_BLAS_EXP : CL_TENSOR_LAYOUT_BLAS_PITCHED_EXP);
    }

    cl_tensor_desc_exp own{};
    cl_tensor_layout_blas_pitched_exp pitched{}; ///< It starts like the layout without pitches.
    cl_tensor_layout_ml_exp ml{};
};

struct NotSupported {};

class Session {
public:
    Session(const OpenClHandles& handles, const TensorJob& job) : m_handles(handles), m_job(job) {}
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;
    ~Session() {
        clFinish(m_handles.queue);
        for (; !m_releases.empty(); m_releases.pop_back()) m_releases.back()();
    }

    std::vector<std::string> run() {
        for (const JobTensor& tensor : m_job.tensors) add_memory(tensor);
        if (m_job.replays > 0) {
            cl_int status = CL_SUCCESS;
            m_commands = call<Commands>("clCreateCommandBufferKHR", cl_uint{1}, &m_handles.queue, nullptr, &status);
            check(status, "clCreateCommandBufferKHR");
            m_releases.emplace_back([this] { call<cl_int>("clReleaseCommandBufferKHR", m_commands); });
        }
        for (const JobStep& step : m_job.steps) add_step(step);
        if (m_job.replays > 0) call_checked("clFinalizeCommandBufferKHR", m_commands);
        for (unsigned replay = 0; replay < m_job.replays; ++replay) {
            call_checked("clEnqueueCommandBufferKHR", cl_uint{0}, nullptr, m_commands, cl_uint{0}, nullptr, nullptr);
            check(clFinish(m_handles.queue), "clFinish");
        }
        std::vector<std::string> all;
        for (std::size_t i = 0; i < m_memories.size(); ++i)
            if (std::string& data = all.emplace_back(m_job.tensors[i].data.size(), '\0'); !data.empty())
                check(clEnqueueReadBuffer(m_handles.queue, m_memories[i], CL_TRUE, 0, data.size(), data.data(), 0,
                                          nullptr, nullptr),
                      "clEnqueueReadBuffer");
        return all;
    }

private:
    /// The headers of a system may declare an older version, so the arguments give the type. A null is any pointer.
    template <class Result, class... Arguments> Result call(const char* name, Arguments... arguments) const {
        void* const address = address_of(m_handles.device, name);
        if (address == nullptr) throw Refusal(std::string("the driver lacks ") + name);
        using Function = Result (*)(std::conditional_t<std::is_null_pointer_v<Arguments>, void*, Arguments>...);
        return reinterpret_cast<Function>(address)(arguments...);
    }
    template <class... Arguments> void call_checked(const char* name, Arguments... arguments) const {
        check(call<cl_int>(name, arguments...), name);
    }
    /// Each command waits for the one before.
    template <class... Arguments> cl_int record(const char* name, Arguments... arguments) {
        const std::optional<cl_uint> before = m_sync_point;
        cl_uint own = 0;
        const auto status = call<cl_int>(name, m_commands, nullptr, arguments..., cl_uint{before ? 1U : 0U},
                                         before ? &*before : nullptr, &own, nullptr);
        if (status == CL_SUCCESS) m_sync_point = own;
        return status;
    }

    void add_memory(const JobTensor& tensor) {
        const cl_tensor_desc_exp* const description = &m_descriptions.emplace_back(tensor).own;
        const std::array<cl_mem_properties, 3> properties{CL_MEM_TENSOR_EXP,
                                                          reinterpret_cast<cl_mem_properties>(description)};
        const cl_tensor_view_exp view{tensor.origin, description};
        cl_int status = CL_SUCCESS;
        cl_mem memory = tensor.view_of >= 0
                            ? clCreateSubBuffer(m_memories.at(tensor.view_of), 0, CL_BUFFER_CREATE_TYPE_TENSOR_VIEW_EXP,
                                                &view, &status)
                            : clCreateBufferWithProperties(
                                  m_handles.context, tensor.layout == "buffer" ? nullptr : properties.data(),
                                  tensor.data.empty() ? 0 : CL_MEM_COPY_HOST_PTR, tensor.data.size(),
                                  tensor.data.empty() ? nullptr : const_cast<char*>(tensor.data.data()), &status);
        check(status, tensor.view_of >= 0 ? "clCreateSubBuffer" : "clCreateBufferWithProperties");
        m_memories.push_back(memory);
        m_releases.emplace_back([memory] { clReleaseMemObject(memory); });
    }

    void add_step(const JobStep& step) {
        if (step.op == "kernel") {
            pass_tensors(m_handles.kernel, step);
            check(launch(m_handles.kernel, 1, step.region.data()), "the launch");
        } else if (step.op == "copy_buffer") {
            cl_mem from = m_memories.at(step.operands.at(0));
            cl_mem to = m_memories.at(step.operands.at(1));
            const std::size_t zero = 0;
            const std::size_t size = m_job.tensors[step.operands[0]].data.size();
            check(m_commands != nullptr
                      ? record("clCommandCopyBufferKHR", nullptr, from, to, zero, zero, size)
                      : clEnqueueCopyBuffer(m_handles.queue, from, to, 0, 0, size, 0, nullptr, nullptr),
                  "the copy");
        } else if (!step.region.empty()) {
            add_transfer(step);
        } else {
            cl_kernel kernel = make_built_in(step);
            const std::size_t one = 1;
            const cl_int status = launch(kernel, 0, nullptr);
            check(status == CL_INVALID_WORK_DIMENSION ? launch(kernel, 1, &one) : status, "the launch");
        }
    }

    void add_transfer(const JobStep& step) {
        cl_mem from = m_memories.at(step.operands.at(0));
        cl_mem to = m_memories.at(step.operands.at(1));
        const auto enqueue = [&](const char* name, auto... arguments) {
            call_checked(name, m_handles.queue, arguments..., cl_uint{0}, nullptr, nullptr);
        };
        if (step.op == "copy")
            return enqueue("clEnqueueCopyTensorEXP", from, to, step.source_origin.data(), step.target_origin.data(),
                           step.region.data());
        const bool is_import = step.op == "import";
        const std::size_t* const own = (is_import ? step.source_origin : step.target_origin).data();
        const std::size_t* const other = (is_import ? step.target_origin : step.source_origin).data();
        const std::size_t* const pitches = step.pitches.empty() ? nullptr : step.pitches.data();
        if (!is_import) std::swap(from, to);
        if (m_commands != nullptr)
            check(record(is_import ? "clCommandImportFromTensorEXP" : "clCommandExportToTensorEXP", from, own, other,
                         step.region.data(), pitches, to, nullptr),
                  "the transfer");
        else
            enqueue(is_import ? "clEnqueueImportFromTensorEXP" : "clEnqueueExportToTensorEXP", from, cl_bool{CL_FALSE},
                    own, other, step.region.data(), pitches, to, nullptr);
    }

    cl_int launch(cl_kernel kernel, cl_uint dimensions, const std::size_t* size) {
        if (m_commands != nullptr)
            return record("clCommandNDRangeKernelKHR", nullptr, kernel, dimensions, nullptr, size, nullptr);
        return clEnqueueNDRangeKernel(m_handles.queue, kernel, dimensions, nullptr, size, nullptr, 0, nullptr, nullptr);
    }

    void pass_tensors(cl_kernel kernel, const JobStep& step) {
        for (cl_uint i = 0; i < step.operands.size(); ++i)
            check(clSetKernelArg(kernel, i, sizeof(cl_mem), static_cast<const void*>(&m_memories.at(step.operands[i]))),
                  "clSetKernelArg");
    }

    std::byte* encoded(tensors::Type type, const std::array<double, 2>& number) {
        std::byte* const bytes = m_numbers.emplace_back().data();
        tensors::store(type, bytes, {number[0], number[1]});
        return bytes;
    }

    cl_tensor_datatype_value_exp value_of(tensors::Type type, const std::array<double, 2>& number) {
        cl_tensor_datatype_value_exp value{.raw = encoded(type, number)};
        if (tensors::size_of(type) <= sizeof value) std::memcpy(&value, value.raw, sizeof value);
        return value;
    }

    cl_kernel make_built_in(const JobStep& step) {
        const tensors::Id id = tensors::built_in_named(step.op);
        const auto at = [&](std::size_t operand) { return m_descriptions.at(step.operands.at(operand)).own; };
        const tensors::Type type = tensors::type_named(m_job.tensors.at(step.operands.back()).type);
        const cl_dbk_properties_exp key = step.max_error < 0 ? 0 : CL_DBK_PROPERTY_MAX_RELATIVE_ERROR_EXP;
        const cl_dbk_properties_exp bound =
            key == 0 ? 0 : std::bit_cast<std::uint32_t>(static_cast<float>(step.max_error));
        const auto create = [&](const auto& attributes) { return make_kernel(id, &attributes); };
        cl_kernel kernel = nullptr;
        if (id == tensors::Id::Gemm)
            kernel = create(cl_dbk_attributes_gemm_exp{at(0),
                                                       at(1),
                                                       at(2),
                                                       at(3),
                                                       step.trans_a,
                                                       step.trans_b,
                                                       value_of(type, step.alpha),
                                                       value_of(type, step.beta),
                                                       {key, bound}});
        if (id == tensors::Id::Matmul)
            kernel =
                create(cl_dbk_attributes_matmul_exp{at(0), at(1), at(2), step.trans_a, step.trans_b, {key, bound}});
        if (id == tensors::Id::LeakyRelu)
            kernel = create(cl_dbk_attributes_leaky_relu_exp{value_of(type, {step.coefficient, 0}), {key, bound}});
        if (id == tensors::Id::Convert) kernel = create(cl_dbk_attributes_convert_exp{at(0), at(1), {key, bound}});
        if (id == tensors::Id::SetRows) kernel = create(cl_dbk_attributes_set_rows_exp{at(0), at(1), at(2), at(3)});
        pass_tensors(kernel, step);

        // PoCL takes alpha and beta again, as arguments.
        cl_uint count = 0;
        clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, nullptr);
        const tensors::Type factor = tensors::type_named(m_job.tensors[step.operands[0]].type);
        for (cl_uint i = 4; id == tensors::Id::Gemm && i < count; ++i)
            check(clSetKernelArg(kernel, i, tensors::size_of(factor), encoded(factor, i == 4 ? step.alpha : step.beta)),
                  "clSetKernelArg");
        return kernel;
    }

    cl_kernel make_kernel(tensors::Id id, const void* attributes) {
        const char* name = "step";
        cl_int support = CL_SUCCESS;
        cl_int status = CL_SUCCESS;
        auto* const program = call<cl_program>(
            "clCreateProgramWithDefinedBuiltInKernelsEXP", m_handles.context, cl_uint{1}, &m_handles.device, cl_uint{1},
            &tensors::built_in_numbers.at(static_cast<std::size_t>(id)), &name, &attributes, &support, &status);
        if (support == CL_DBK_UNSUPPORTED_EXP || status == CL_DBK_UNSUPPORTED_EXP) throw NotSupported();
        check(status, "clCreateProgramWithDefinedBuiltInKernelsEXP");
        m_releases.emplace_back([program] { clReleaseProgram(program); });
        check(clBuildProgram(program, 1, &m_handles.device, "", nullptr, nullptr), "clBuildProgram");
        cl_kernel kernel = clCreateKernel(program, name, &status);
        check(status, "clCreateKernel");
        m_releases.emplace_back([kernel] { clReleaseKernel(kernel); });
        return kernel;
    }

    const OpenClHandles& m_handles;
    const TensorJob& m_job;
    std::deque<Description> m_descriptions;
    std::deque<std::array<std::byte, tensors::size_of(tensors::Type::Complex128)>> m_numbers;
    std::vector<cl_mem> m_memories;
    Commands m_commands = nullptr;
    std::optional<cl_uint> m_sync_point;
    std::vector<std::function<void()>> m_releases;
};

} // namespace

std::set<std::string> tensor_features_of(cl_device_id device) {
    std::set<std::string> features;
    // Before 0.9.5, the functions that record had other parameters.
    if (version_of(device, "cl_khr_command_buffer") >= CL_MAKE_VERSION(0, 9, 5)) features.insert("command_buffers");
    if (version_of(device, "cl_exp_tensor") == 0) return features;
    features.insert("tensors");
    if (address_of(device, "clEnqueueCopyTensorEXP") != nullptr) features.insert("tensor_transfers");
    // Views are PoCL's addition, which it lists under an older version.
    if (!features.contains("tensor_transfers") ||
        version_of(device, "cl_exp_tensor") >= CL_EXP_TENSOR_EXTENSION_VERSION)
        features.insert("tensor_views");
    const std::string names = ";" + text_of(clGetDeviceInfo, device, CL_DEVICE_BUILT_IN_KERNELS) + ";";
    for (const tensors::BuiltInRow& row : tensors::built_in_rows)
        if (version_of(device, "cl_exp_defined_builtin_kernels") != 0 &&
            names.find(";" + std::string(row.name) + "_exp;") != names.npos)
            features.insert("built_in_" + std::string(row.name));
    return features;
}

JobResult run_on_driver(const OpenClHandles& handles, const TensorJob& job) {
    try {
        return Session(handles, job).run();
    } catch (const NotSupported&) {
        return std::nullopt;
    }
}

} // namespace ki::conformance

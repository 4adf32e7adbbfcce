// Tensors, built-in kernels and command buffers in the driver. Their results are the conformance suite's to check.
#include "ki/cl_tensors.h"
#include "programs.hpp"

using namespace ki::test;

// PoCL 7.1's sizes and offsets.
static_assert(sizeof(cl_tensor_desc_exp) == 312 && offsetof(cl_tensor_desc_exp, shape) == 136 &&
              offsetof(cl_tensor_desc_exp, layout_type) == 304);
static_assert(sizeof(cl_tensor_layout_blas_pitched_exp) == 240 && sizeof(cl_tensor_view_exp) == 16);
static_assert(sizeof(cl_dbk_attributes_gemm_exp) == 1400 && offsetof(cl_dbk_attributes_gemm_exp, alpha) == 1256);
static_assert(sizeof(cl_dbk_attributes_matmul_exp) == 1072 && offsetof(cl_dbk_attributes_matmul_exp, trans_b) == 940);

namespace {

using Commands = struct _cl_command_buffer_khr*;
constexpr cl_tensor_layout_blas_exp row_major{{1}};
constexpr cl_tensor_layout_blas_exp column_major{{0}};

cl_tensor_desc_exp matrix(cl_ulong rows = 2, cl_ulong columns = 2, cl_uint type = CL_TENSOR_DTYPE_INT32_EXP) {
    return {2, type, {}, {rows, columns}, &row_major, CL_TENSOR_LAYOUT_BLAS_EXP};
}

template <class Function> Function extension(const char* name) {
    void* const address = clGetExtensionFunctionAddress(name);
    REQUIRE(address != nullptr);
    return reinterpret_cast<Function>(address);
}

template <class... Arguments> cl_int call(const char* name, Arguments... arguments) {
    return extension<cl_int (*)(std::conditional_t<std::is_null_pointer_v<Arguments>, void*, Arguments>...)>(name)(
        arguments...);
}

struct TensorHost : Host {
    cl_mem try_tensor(const cl_tensor_desc_exp& description, Ints values = {}, cl_mem_flags flags = 0) {
        const std::array<cl_mem_properties, 3> properties{CL_MEM_TENSOR_EXP,
                                                          reinterpret_cast<cl_mem_properties>(&description)};
        cl_mem made = clCreateBufferWithProperties(
            context, properties.data(), flags | (values.empty() ? 0 : CL_MEM_COPY_HOST_PTR),
            values.size() * sizeof(int), values.empty() ? nullptr : values.data(), &error);
        return made == nullptr ? made : keep(made, clReleaseMemObject);
    }

    /// Null if it is refused.
    cl_kernel built_in(cl_dbk_id_exp id, const void* attributes) {
        const char* name = "k";
        cl_program made =
            extension<clCreateProgramWithDefinedBuiltInKernelsEXP_fn>("clCreateProgramWithDefinedBuiltInKernelsEXP")(
                context, 1, &device, 1, &id, &name, &attributes, &support, &error);
        if (made == nullptr) return nullptr;
        REQUIRE(clBuildProgram(keep(made, clReleaseProgram), 0, nullptr, nullptr, nullptr, nullptr) == CL_SUCCESS);
        return kernel_of(made);
    }
    cl_kernel matmul(const cl_dbk_attributes_matmul_exp& attributes = {matrix(), matrix(), matrix()}) {
        return built_in(CL_DBK_MATMUL_EXP, &attributes);
    }

    cl_int run(cl_kernel code) const {
        return clEnqueueNDRangeKernel(queue, code, 0, nullptr, nullptr, nullptr, 0, nullptr, nullptr);
    }

    Commands commands() {
        Commands made = extension<Commands (*)(cl_uint, const cl_command_queue*, const cl_ulong*, cl_int*)>(
            "clCreateCommandBufferKHR")(1, &queue, nullptr, &error);
        return keep(made, extension<cl_int (*)(Commands)>("clReleaseCommandBufferKHR"));
    }
    static cl_int record(Commands buffer, cl_kernel code, cl_uint wait = 0) {
        return call("clCommandNDRangeKernelKHR", buffer, nullptr, nullptr, code, 0U, nullptr, nullptr, nullptr,
                    wait == 0 ? 0U : 1U, wait == 0 ? nullptr : &wait, nullptr, nullptr);
    }
    static cl_int replay(Commands buffer) {
        return call("clEnqueueCommandBufferKHR", 0U, nullptr, buffer, 0U, nullptr, nullptr);
    }

    cl_int support = 1;
};

} // namespace

TEST_CASE("a bad descriptor of a tensor has its own error") {
    TensorHost host;
    const auto error_for = [&](const std::function<void(cl_tensor_desc_exp&)>& spoil, const Ints& values = {}) {
        cl_tensor_desc_exp description = matrix();
        spoil(description);
        host.try_tensor(description, values);
        return host.error;
    };
    CHECK(ask<size_t>(clGetMemObjectInfo, host.try_tensor(matrix(3, 5)), CL_MEM_SIZE) == 60);
    CHECK(error_for([](auto&) {}, {1, 2, 3}) == CL_INVALID_BUFFER_SIZE);
    CHECK(error_for([](auto& d) { d.rank = 21; }) == CL_INVALID_VALUE);
    CHECK(error_for([](auto& d) { d.dtype = 19; }) == CL_INVALID_TENSOR_DATATYPE_EXP);
    CHECK(error_for([](auto& d) { d.shape[1] = 0; }) == CL_INVALID_TENSOR_SHAPE_EXP);
    CHECK(error_for([](auto& d) { d.properties[0] = 4; }) == CL_INVALID_TENSOR_PROPERTY_EXP);
    CHECK(error_for([](auto& d) { d.layout_type = 4; }) == CL_INVALID_TENSOR_LAYOUT_TYPE_EXP);
    CHECK(error_for([](auto& d) { d.layout = nullptr; }) == CL_INVALID_TENSOR_LAYOUT_EXP);
}

TEST_CASE("an opaque tensor is reached only through its own transfers") {
    TensorHost host;
    cl_mem opaque = host.try_tensor({2, CL_TENSOR_DTYPE_INT32_EXP, {}, {2, 3}});
    Ints values{1, 2, 3, 4, 5, 6};
    CHECK(clEnqueueReadBuffer(host.queue, opaque, CL_TRUE, 0, 4, values.data(), 0, nullptr, nullptr) ==
          CL_INVALID_MEM_OBJECT);
    CHECK(clSetKernelArg(host.kernel("kernel void k(global int *a) {}"), 0, sizeof(void*),
                         static_cast<void*>(&opaque)) == CL_INVALID_MEM_OBJECT);
    using Pair = std::array<size_t, 2>;
    const Pair zero{};
    const auto import_from = [&](Pair origin, Pair region, size_t pitch, cl_mem buffer = nullptr) {
        return extension<clEnqueueImportFromTensorEXP_fn>("clEnqueueImportFromTensorEXP")(
            host.queue, opaque, CL_TRUE, origin.data(), zero.data(), region.data(), &pitch, buffer, values.data(), 0,
            nullptr, nullptr);
    };
    REQUIRE(extension<clEnqueueExportToTensorEXP_fn>("clEnqueueExportToTensorEXP")(
                host.queue, opaque, CL_TRUE, zero.data(), zero.data(), nullptr, nullptr, nullptr, values.data(), 0,
                nullptr, nullptr) == CL_SUCCESS);
    CHECK(import_from({0, 1}, {2, 2}, 4) == CL_SUCCESS);
    CHECK(values == Ints{2, 3, 3, 4, 5, 6});
    CHECK(import_from({0, 2}, {2, 2}, 0) == CL_INVALID_VALUE);
    CHECK(import_from({0, 0}, {2, 2}, 1) == CL_INVALID_VALUE);
    CHECK(import_from({0, 0}, {2, 2}, SIZE_MAX) == CL_INVALID_VALUE);
    CHECK(import_from({0, 0}, {2, 2}, 0, host.unwritten(4)) == CL_INVALID_VALUE);
}

TEST_CASE("a built-in that is unknown, invalid or too exact is refused for each device") {
    TensorHost host;
    const auto outcome = [&](cl_kernel made) {
        return made != nullptr ? Ints{host.support} : Ints{host.error, host.support};
    };
    for (const cl_dbk_id_exp id : {0U, 40U, 47U})
        CHECK(outcome(host.built_in(id, nullptr)) == Ints{CL_DBK_UNSUPPORTED_EXP, CL_DBK_UNSUPPORTED_EXP});
    CHECK(outcome(host.matmul({matrix(), matrix(3), matrix()}))[0] == CL_DBK_INVALID_ATTRIBUTE_EXP);
    const cl_tensor_desc_exp floats = matrix(2, 2, CL_TENSOR_DTYPE_FP32_EXP);
    const auto with = [&](const std::vector<cl_ulong>& properties) {
        cl_dbk_attributes_matmul_exp attributes{floats, floats, floats};
        std::ranges::copy(properties, attributes.kernel_props);
        return outcome(host.matmul(attributes));
    };
    const cl_ulong quarter = std::bit_cast<cl_uint>(0.25F);
    CHECK(with({1, 100}) == Ints{CL_SUCCESS});
    CHECK(with({2, CL_TRUE}) == Ints{CL_SUCCESS});
    CHECK(with({2, 3, 1, std::bit_cast<cl_uint>(0.5F)}) == Ints{CL_SUCCESS});
    for (const std::vector<cl_ulong>& properties :
         {std::vector<cl_ulong>{1, quarter}, {2, 1, quarter}, {2, CL_TRUE, 1, quarter}})
        CHECK(with(properties) == Ints{CL_DBK_UNSUPPORTED_EXP, CL_DBK_UNMET_MAX_RELATIVE_ERROR_EXP});
    CHECK(with({4})[0] == CL_DBK_UNSUPPORTED_PROPERTY_EXP);
    CHECK(ask_text(clGetDeviceInfo, host.device, CL_DEVICE_BUILT_IN_KERNELS) ==
          "gemm_exp;matmul_exp;leaky_relu_exp;convert_exp;set_rows_exp");
}

TEST_CASE("a built-in's arguments fit its attributes, unless those are mutable") {
    TensorHost host;
    cl_tensor_desc_exp turned = matrix();
    turned.layout = &column_major;
    cl_kernel strict = host.matmul();
    for (cl_mem wrong : {host.unwritten(4), host.try_tensor(matrix(1, 2)), host.try_tensor(turned), cl_mem{}})
        CHECK(clSetKernelArg(strict, 0, sizeof(void*), static_cast<void*>(&wrong)) == CL_INVALID_ARG_VALUE);
    CHECK(host.run(strict) == CL_INVALID_KERNEL_ARGS);

    cl_tensor_desc_exp loose = matrix();
    loose.properties[0] = CL_TENSOR_PROPERTY_MUTABLE_SHAPE_EXP;
    cl_kernel kernel = host.matmul({loose, loose, loose});
    cl_mem row = host.try_tensor(matrix(1, 3), {1, 2, 3});
    cl_mem result = host.try_tensor(matrix(1, 1));
    Host::pass(kernel, row, row, result);
    CHECK(host.run(kernel) == CL_INVALID_KERNEL_ARGS);
    Host::pass(kernel, row, host.try_tensor(matrix(3, 1), {4, 5, 6}), result);
    const size_t one = 1;
    CHECK(clEnqueueNDRangeKernel(host.queue, kernel, 0, nullptr, &one, nullptr, 0, nullptr, nullptr) ==
          CL_INVALID_GLOBAL_WORK_SIZE);
    CHECK(host.run(kernel) == CL_SUCCESS);
    CHECK(host.read(result) == Ints{32});
}

TEST_CASE("gemm takes alpha and beta from its attributes, or from PoCL's arguments") {
    TensorHost host;
    const cl_dbk_attributes_gemm_exp attributes{matrix(1, 1), matrix(1, 1), matrix(1, 1), matrix(1, 1), 0, 0,
                                                {.si = 2},    {.si = 10}};
    cl_kernel kernel = host.built_in(CL_DBK_GEMM_EXP, &attributes);
    cl_mem three = host.try_tensor(matrix(1, 1), {3});
    cl_mem result = host.try_tensor(matrix(1, 1));
    Host::pass(kernel, three, three, three, result);
    REQUIRE(host.run(kernel) == CL_SUCCESS);
    CHECK(host.read(result) == Ints{48});
    Host::pass(kernel, three, three, three, result, 1, -1);
    REQUIRE(host.launch(kernel, 1) == CL_SUCCESS);
    CHECK(host.read(result) == Ints{6});
}

TEST_CASE("a command buffer keeps the arguments that it recorded, and its own states") {
    TensorHost host;
    cl_kernel kernel = host.matmul();
    cl_mem a = host.try_tensor(matrix(), {1, 2, 3, 4});
    cl_mem result = host.try_tensor(matrix(), Ints(4));
    Host::pass(kernel, a, a, result);
    Commands commands = host.commands();
    CHECK(TensorHost::record(commands, kernel, 7) == -1139);
    REQUIRE(TensorHost::record(commands, kernel) == CL_SUCCESS);
    Host::pass(kernel, result, result, a);
    CHECK(TensorHost::replay(commands) == CL_INVALID_OPERATION);
    REQUIRE(call("clFinalizeCommandBufferKHR", commands) == CL_SUCCESS);
    CHECK(TensorHost::record(commands, kernel) == CL_INVALID_OPERATION);
    CHECK(host.read(result) == Ints(4));
    REQUIRE(TensorHost::replay(commands) == CL_SUCCESS);
    CHECK(host.read(result) == Ints{7, 10, 15, 22});
}

TEST_CASE("program: faulty tensors", "[.]") {
    TensorHost host;
    const cl_tensor_desc_exp floats = matrix(2, 2, CL_TENSOR_DTYPE_FP32_EXP);
    cl_kernel product = host.matmul({floats, floats, floats});
    const cl_dbk_attributes_described_leaky_relu_exp attributes{floats, floats, {{.ff = 0.5F}}};
    cl_kernel relu = host.built_in(CL_DBK_LEAKY_RELU_EXP, &attributes);
    cl_mem written = host.try_tensor(floats, Ints(4));
    cl_mem result = host.try_tensor(floats);
    Host::pass(product, written, host.try_tensor(floats), result);
    Host::pass(relu, result, host.try_tensor(floats, {}, CL_MEM_READ_ONLY));
    Commands commands = host.commands();
    for (cl_kernel kernel : {product, relu}) REQUIRE(TensorHost::record(commands, kernel) == CL_SUCCESS);
    REQUIRE(call("clFinalizeCommandBufferKHR", commands) == CL_SUCCESS);
    REQUIRE(TensorHost::replay(commands) == CL_SUCCESS);
    Host::pass(product, written, result, result);
    REQUIRE(host.run(product) == CL_SUCCESS);
    host.matmul({floats, floats, matrix()});

    cl_kernel claimed = host.kernel("__attribute__((annotate(\"equals convert src=a[4] dst=b[4]\")))\n"
                                    "kernel void k(global int *a, global uint *b) { b[get_global_id(0)] = 1; }");
    Host::pass(claimed, host.buffer({1, 1, 2, 1}), host.unwritten(4));
    REQUIRE(host.launch(claimed, 4) == CL_SUCCESS);
}

TEST_CASE("faults of tensors are findings whether or not they are fused, and the log says what was") {
    const Words kinds{"uninitialized-read", "read-only-write", "aliased-tensors", "wrong-result"};
    CHECK(listed(verdict_on("faulty tensors"), "kind") == kinds);
    CHECK(listed(verdict_on("faulty tensors", {"--no-fusion"}), "kind") == kinds);
    CHECK(listed(verdict_on("faulty tensors", {"--claims", "replace"}), "kind") ==
          Words(kinds.begin(), kinds.end() - 1));
    const std::string log = exec("faulty tensors", {"--explain"}).errors;
    INFO(log);
    CHECK(has(log,
              "a command buffer has fused matmul of float32[2, 2] and float32[2, 2] with leaky_relu (kernels k, k)\n"));
    CHECK(has(log, "returns CL_DBK_INVALID_ATTRIBUTE_EXP: in kernel k: matmul: 'c' (int32[2, 2]) does not hold every "
                   "value of float32\n"));
    CHECK_FALSE(has(exec("faulty tensors", {"--explain", "--no-fusion"}).errors, "has fused"));
}

#include "host.hpp"
#include "support/files.hpp"

using namespace ki::test;

namespace {

Ints results_of(Host& host, cl_kernel kernel, std::size_t count = 1) {
    cl_mem out = host.buffer(Ints(count));
    Host::pass(kernel, out);
    REQUIRE(host.launch(kernel, 1) == CL_SUCCESS);
    return host.read(out);
}

std::string binary_of(cl_program program) {
    std::string bytes(ask<std::size_t>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES), '\0');
    char* start = bytes.data();
    REQUIRE(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof start, static_cast<void*>(&start), nullptr) ==
            CL_SUCCESS);
    return bytes;
}

cl_program try_binary(Host& host, const std::string& bytes) {
    const std::size_t size = bytes.size();
    const auto* start = reinterpret_cast<const unsigned char*>(bytes.data());
    return clCreateProgramWithBinary(host.context, 1, &host.device, &size, &start, nullptr, &host.error);
}

cl_kernel from_binary(Host& host, const std::string& bytes) {
    cl_program program = host.keep(try_binary(host, bytes), clReleaseProgram);
    REQUIRE(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr) == CL_SUCCESS);
    return host.kernel_of(program);
}

} // namespace

TEST_CASE("a build takes OpenCL's options, and its log names what is wrong") {
    Host host;
    CHECK(results_of(
              host,
              host.kernel("kernel void k(global int *o) { o[0] = A; o[1] = sizeof(B); o[2] = sizeof(1.0); o[3] = C; }",
                          R"(-D A="1 + 2" -DB="abcd" -DC='x' -cl-single-precision-constant -cl-mad-enable)"),
              4) == Ints{3, 5, 4, 'x'});

    for (const auto& [source, options, code, cause] :
         {std::tuple("kernel void k() { oops; }", "", CL_BUILD_PROGRAM_FAILURE, "program.cl:1:19"),
          {"int f(void); kernel void k(global int *o) { *o = f(); }", "", CL_BUILD_PROGRAM_FAILURE,
           "'f' is declared but never defined"},
          {"#warning old\nkernel void k() {}", "-Werror", CL_BUILD_PROGRAM_FAILURE, "old"},
          {"kernel void k() {}", "-O9", CL_INVALID_BUILD_OPTIONS, "'-O9' is no build option"}}) {
        cl_program program = host.program(source);
        CHECK(clBuildProgram(program, 0, nullptr, options, nullptr, nullptr) == code);
        CHECK(has(host.log(program), cause));
    }
}

TEST_CASE("units that are compiled apart link, through a library and a binary too") {
    Host host;
    cl_program header = host.program("int scale(int x);");
    const char* name = "lib/scale.h";
    std::array units{host.program("#include \"lib/scale.h\"\nstatic int n(void) { return N; } kernel void k(global int "
                                  "*o) { *o = scale(n()); }"),
                     host.program("static int n(void) { return N; } int scale(int x) { return x * n(); }")};
    REQUIRE(clCompileProgram(units[0], 0, nullptr, "-DN=6", 1, &header, &name, nullptr, nullptr) == CL_SUCCESS);
    REQUIRE(clCompileProgram(units[1], 0, nullptr, "-DN=7", 0, nullptr, nullptr, nullptr, nullptr) == CL_SUCCESS);
    const auto link = [&](std::span<const cl_program> inputs, const char* options = nullptr) {
        return host.keep(clLinkProgram(host.context, 0, nullptr, options, inputs.size(), inputs.data(), nullptr,
                                       nullptr, &host.error),
                         clReleaseProgram);
    };
    units[1] = link({&units[1], 1}, "-create-library");
    cl_program whole = link(units);
    CHECK(results_of(host, host.kernel_of(whole)) == Ints{42});
    CHECK(results_of(host, from_binary(host, binary_of(whole))) == Ints{42});

    CHECK(has(host.log(link({units.data(), 1})), "'scale' is declared but never defined"));
    CHECK(has(host.log(link(std::array{units[0], units[1], units[1]})), "multiply defined"));
    CHECK(host.error == CL_LINK_PROGRAM_FAILURE);
}

TEST_CASE("a binary outlives the files that it included, and a damaged one is refused") {
    Host host;
    std::string bytes;
    {
        const Folder folder;
        folder.write("n.h", "#define N 5 // \xe9\n");
        cl_kernel kernel =
            host.kernel("#include <n.h>\nkernel void k(global int *o) { *o = N; }", "-I \"" + folder.path() + "\"");
        bytes = binary_of(ask<cl_program>(clGetKernelInfo, kernel, CL_KERNEL_PROGRAM));
    }
    CHECK(results_of(host, from_binary(host, bytes)) == Ints{5});
    for (std::size_t at = 1; at < bytes.size(); ++at) {
        std::string damaged = bytes;
        damaged[at] ^= 1;
        CHECK((try_binary(host, damaged) == nullptr && try_binary(host, bytes.substr(0, at)) == nullptr &&
               host.error == CL_INVALID_BINARY));
    }
}

TEST_CASE("a stored binary of version 2 runs") {
    Host host;
    const char* const path = KI_SOURCE_DIR "/tests/stored/binary-v2.bin";
    CHECK(results_of(host, from_binary(host, ki::support::read_file(path, 1U << 20U))) == Ints{42});
}

TEST_CASE("SPIR-V is specialised and kept in a binary, and a damaged module is refused") {
    Host host;
    const std::string module = ki::support::run({{"spirv-as", "--target-env", "spv1.1", "-", "-o", "-"}, R"(
        OpCapability Kernel OpCapability Addresses OpMemoryModel Physical64 OpenCL
        OpEntryPoint Kernel %k "k" OpDecorate %n SpecId 3
        %void = OpTypeVoid %int = OpTypeInt 32 0 %pointer = OpTypePointer CrossWorkgroup %int
        %signature = OpTypeFunction %void %pointer %n = OpSpecConstant %int 1
        %k = OpFunction %void None %signature %out = OpFunctionParameter %pointer
        %entry = OpLabel OpStore %out %n OpReturn OpFunctionEnd)"})
                                   .output;
    CHECK(clCreateProgramWithIL(host.context, module.data(), module.size() - 4, &host.error) == nullptr);
    CHECK(host.error == CL_INVALID_VALUE);
    cl_program program =
        host.keep(clCreateProgramWithIL(host.context, module.data(), module.size(), nullptr), clReleaseProgram);
    const cl_long value = 42;
    CHECK(clSetProgramSpecializationConstant(program, 4, 4, &value) == CL_INVALID_SPEC_ID);
    CHECK(clSetProgramSpecializationConstant(program, 3, 8, &value) == CL_INVALID_VALUE);
    REQUIRE(clSetProgramSpecializationConstant(program, 3, 4, &value) == CL_SUCCESS);
    REQUIRE(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr) == CL_SUCCESS);
    CHECK(results_of(host, host.kernel_of(program)) == Ints{42});
    CHECK(results_of(host, from_binary(host, binary_of(program))) == Ints{42});
}

TEST_CASE("a kernel describes its parameters") {
    Host host;
    cl_kernel kernel = host.kernel("__attribute__((reqd_work_group_size(2, 1, 1))) kernel void k(global const uint4 "
                                   "*restrict in, write_only image2d_t out, local int *tile) {}");
    CHECK(ask_text(clGetKernelInfo, kernel, CL_KERNEL_ATTRIBUTES) == "reqd_work_group_size(2,1,1)");
    CHECK(ask_text(clGetKernelArgInfo, kernel, 0, CL_KERNEL_ARG_TYPE_NAME) == "uint4*");
    CHECK(ask<cl_bitfield>(clGetKernelArgInfo, kernel, 0, CL_KERNEL_ARG_TYPE_QUALIFIER) ==
          (CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_RESTRICT));
    CHECK(ask<cl_uint>(clGetKernelArgInfo, kernel, 1, CL_KERNEL_ARG_ACCESS_QUALIFIER) ==
          CL_KERNEL_ARG_ACCESS_WRITE_ONLY);
    CHECK(ask_text(clGetKernelArgInfo, kernel, 2, CL_KERNEL_ARG_NAME) == "tile");
    cl_mem buffer = host.buffer({0});
    CHECK(clSetKernelArg(kernel, 1, sizeof(cl_mem), static_cast<const void*>(&buffer)) == CL_INVALID_MEM_OBJECT);
    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), static_cast<const void*>(&host.queue)) == CL_INVALID_MEM_OBJECT);
    CHECK(clSetKernelArg(kernel, 3, 4, nullptr) == CL_INVALID_ARG_INDEX);
}

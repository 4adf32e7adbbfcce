#include "reports/host_program.hpp"

#include "preludes.hpp"
#include "suite/language.hpp"
#include "support/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <regex>
#include <utility>

namespace ki::conformance {
namespace {

constexpr const char* opencl_host = R"(#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char *source =
{kernel};

{data}
static void check(cl_int status, int line) {{
    if (status == CL_SUCCESS) return;
    printf("error %d in line %d\n", status, line);
    exit(2);
}}
#define CHECK(status) check(status, __LINE__)

// The argument is the number of the platform, from 0.
int main(int argc, char **argv) {{
    alarm(30); // Ends a hang.
    cl_platform_id platforms[16] = {{0}};
    cl_device_id device;
    char version[256];
    cl_int status;
    CHECK(clGetPlatformIDs(16, platforms, NULL));
    CHECK(clGetDeviceIDs(platforms[argc > 1 ? atoi(argv[1]) & 15 : 0], CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    CHECK(clGetDeviceInfo(device, CL_DEVICE_VERSION, sizeof version, version, NULL));
    puts(version);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    CHECK(status);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    const char *options = version[7] == '3' ? "-cl-std=CL3.0" : version[7] == '2' ? "-cl-std=CL2.0" : "";
    CHECK(clBuildProgram(program, 1, &device, options, NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "k", &status);
    CHECK(status);
{launch}
    int wrong = 0;
{checks}    if (!wrong) puts("passed");
    return wrong;
}}
)";

constexpr const char* cuda_host = R"(#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

{kernel}
{data}
static void check(cudaError_t status, int line) {{
    if (status == cudaSuccess) return;
    printf("%s in line %d\n", cudaGetErrorName(status), line);
    exit(2);
}}
#define CHECK(status) check(status, __LINE__)

int main() {{
    alarm(30); // Ends a hang.
{launch}
    int wrong = 0;
{checks}    if (!wrong) puts("passed");
    return wrong;
}}
)";

/// A line with those that continue it, or all from an #if to its #endif.
std::vector<std::string> pieces_of(std::string_view prelude) {
    std::vector<std::string> pieces;
    bool is_conditional = false;
    for (const std::string_view line : support::lines_of(prelude)) {
        if (pieces.empty() || !(is_conditional || pieces.back().ends_with("\\\n"))) pieces.emplace_back();
        pieces.back() += fmt::format("{}\n", line);
        is_conditional = line.starts_with("#if") || (is_conditional && !line.starts_with("#endif"));
    }
    return pieces;
}

bool is_needed(const std::string& piece, const std::string& code) {
    if (mentions(piece, "#pragma"))
        return mentions(code, "half") || mentions(code, "double") || code.find("atom_") != std::string::npos;
    static const std::regex definition(R"(#define (\w+))");
    const std::sregex_iterator first(piece.begin(), piece.end(), definition);
    return first == std::sregex_iterator() ||
           std::any_of(first, {}, [&](const std::smatch& macro) { return mentions(code, macro[1]); });
}

std::string as_literal(const std::string& text) {
    std::vector<std::string> lines;
    for (const std::string_view line : support::lines_of(std::string_view(text).substr(0, text.size() - 1)))
        lines.push_back(fmt::format("    {:?}", std::string(line) + "\n"));
    return fmt::to_string(fmt::join(lines, "\n"));
}

std::uint64_t bits_at(const std::string& bytes, std::size_t size, std::size_t index) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, bytes.data() + (index * size), size);
    return bits;
}

/// An array of unsigned integers with these bytes.
std::string declaration(const std::string& name, const std::string& bytes, std::size_t size) {
    constexpr std::size_t per_line = 16;
    std::string text = fmt::format("static uint{}_t {}[{}] = {{", 8 * size, name, bytes.size() / size);
    const std::size_t last = bytes.find_last_not_of('\0');
    for (std::size_t i = 0; i <= (last == std::string::npos ? 0 : last / size); ++i)
        text += fmt::format("{}{}{}", i == 0 ? "" : (i % per_line == 0 ? ",\n    " : ", "), bits_at(bytes, size, i),
                            size == 8 ? "u" : "");
    return text + "};\n";
}

std::string name_of(std::size_t index, const Argument& argument) {
    return argument.kind == Argument::Kind::Buffer ? fmt::format("buffer{}", argument.number)
                                                   : fmt::format("value{}", index);
}

std::string data_of(const Reproducer& reproducer) {
    std::string text;
    for (std::size_t i = 0; const Argument& argument : reproducer.launch.arguments) {
        const std::string name = name_of(i++, argument);
        if (argument.kind == Argument::Kind::Value) text += declaration(name, argument.bytes, argument.bytes.size());
        if (argument.kind != Argument::Kind::Buffer) continue;
        const Array& buffer = reproducer.buffers.at(argument.number);
        text += declaration(name, buffer.bytes, buffer.type().size);
    }
    return text;
}

std::string checks_of(const Reproducer& reproducer) {
    std::string text;
    for (const Reproducer::Element& element : reproducer.wrong) {
        const Type type = reproducer.buffers.at(element.buffer).type();
        text += fmt::format("    if ({0} != {1}u) wrong = 1, printf(\"{0} is %llu, expected {1}\\n\", 0ull + {0});\n",
                            fmt::format("buffer{}[{}]", element.buffer, element.index),
                            bits_at(Array(type, 1, element.expected).bytes, type.size, 0));
    }
    return text;
}

/// `line` has the buffer's name as {0}.
std::string for_checked_buffers(const Reproducer& reproducer, const char* line) {
    std::string text;
    for (std::size_t buffer = 0; buffer < reproducer.buffers.size(); ++buffer)
        if (std::ranges::count(reproducer.wrong, buffer, &Reproducer::Element::buffer) != 0)
            text += fmt::format(fmt::runtime(line), fmt::format("buffer{}", buffer));
    return text;
}

std::string repeated(const std::string& text, unsigned times) {
    return times == 0 ? "" : text + repeated(text, times - 1);
}

std::string opencl_launch(const Reproducer& reproducer) {
    const Launch& launch = reproducer.launch;
    std::string text;
    for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
        const char* line = "    CHECK(clSetKernelArg(kernel, {0}, sizeof {1}, {1}));\n";
        if (launch.arguments[i].kind == Argument::Kind::Local)
            line = "    CHECK(clSetKernelArg(kernel, {0}, {2}, NULL));\n";
        if (launch.arguments[i].kind == Argument::Kind::Buffer)
            line = "    cl_mem device_{1} = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof {1}, {1}, &status);\n"
                   "    CHECK(clSetKernelArg(kernel, {0}, sizeof(cl_mem), &device_{1}));\n";
        text += fmt::format(fmt::runtime(line), i, name_of(i, launch.arguments[i]), launch.arguments[i].number);
    }
    Sizes items = launch.groups();
    std::ranges::transform(items, launch.group_size, items.begin(), std::multiplies{});
    return text +
           fmt::format("    const size_t items[] = {{{}}}, group[] = {{{}}};\n", fmt::join(items, ", "),
                       fmt::join(launch.group_size, ", ")) +
           repeated(fmt::format("    CHECK(clEnqueueNDRangeKernel(queue, kernel, {}, NULL, items, group, 0, NULL, "
                                "NULL));\n",
                                items.size()),
                    reproducer.launches) +
           "    CHECK(clFinish(queue));\n" +
           for_checked_buffers(
               reproducer,
               "    CHECK(clEnqueueReadBuffer(queue, device_{0}, CL_TRUE, 0, sizeof {0}, {0}, 0, NULL, NULL));\n");
}

std::string cuda_launch(const Reproducer& reproducer) {
    const Launch& launch = reproducer.launch;
    const LocalOffsets offsets = launch.local_offsets();
    std::string text;
    std::vector<std::string> arguments;
    for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
        const Argument::Kind kind = launch.arguments[i].kind;
        const std::string name = name_of(i, launch.arguments[i]);
        if (kind == Argument::Kind::Local) text += fmt::format("    u64 {}[] = {{{}}};\n", name, offsets.starts[i]);
        if (kind == Argument::Kind::Buffer)
            text += fmt::format("    void *device_{0};\n    CHECK(cudaMalloc(&device_{0}, sizeof {0}));\n"
                                "    CHECK(cudaMemcpy(device_{0}, {0}, sizeof {0}, cudaMemcpyHostToDevice));\n",
                                name);
        arguments.push_back(kind == Argument::Kind::Buffer ? "&device_" + name : name);
    }
    return text + fmt::format("    void *arguments[] = {{{}}};\n", fmt::join(arguments, ", ")) +
           repeated(fmt::format("    CHECK(cudaLaunchKernel((void *)k, dim3({}), dim3({}), arguments, {}, 0));\n",
                                fmt::join(launch.groups(), ", "), fmt::join(launch.group_size, ", "), offsets.end),
                    reproducer.launches) +
           "    CHECK(cudaDeviceSynchronize());\n" +
           for_checked_buffers(reproducer,
                               "    CHECK(cudaMemcpy({0}, device_{0}, sizeof {0}, cudaMemcpyDeviceToHost));\n");
}

} // namespace

std::string with_prelude(std::string_view prelude, const std::string& code) {
    const std::vector<std::string> pieces = pieces_of(prelude);
    std::string text;
    for (std::string needed = code; needed != text;) {
        text = std::exchange(needed, "");
        for (const std::string& piece : pieces)
            if (is_needed(piece, text)) needed += piece;
        needed += "\n" + code;
    }
    return text;
}

HostProgram host_program(const Dialect& dialect, const std::string& about, const std::string& kernel,
                         const Reproducer& reproducer) {
    const bool is_cuda = &dialect == &cuda_dialect;
    HostProgram program = is_cuda ? HostProgram{"host.cu", "nvcc host.cu && ./a.out"}
                                  : HostProgram{"host.c", "cc host.c -lOpenCL && ./a.out"};
    // A backslash at the end would carry the comment on.
    for (const std::string_view line : support::lines_of(about))
        program.text += fmt::format("// {}\n", line.substr(0, line.find_last_not_of("\\ \t") + 1));
    const std::string source =
        is_cuda ? (mentions(kernel, "f16") ? "#define KI_USES_HALF\n" : "") + with_prelude(cuda_prelude, kernel)
                : as_literal(with_prelude(opencl_prelude, kernel));
    const std::string launch = reproducer.launches == 0 ? "" : (is_cuda ? cuda_launch : opencl_launch)(reproducer);
    program.text += fmt::format(fmt::runtime(is_cuda ? cuda_host : opencl_host), fmt::arg("kernel", source),
                                fmt::arg("data", data_of(reproducer)), fmt::arg("launch", launch),
                                fmt::arg("checks", checks_of(reproducer)));
    return program;
}

} // namespace ki::conformance

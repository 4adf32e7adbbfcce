// What CUDA's front ends refuse, and how they say so. tests/cuda has whole programs, and tests/kernels/cuda kernels.
#include "support.hpp"
#include "support/install.hpp"

namespace ki::test {
namespace {

support::ProcessResult nvcc(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), support::installed_program("ki-nvcc"));
    return support::run({.command = arguments, .environment = {"KI_EMU_CUDA_PATH="}});
}

} // namespace

TEST_CASE("ki-nvcc refuses by name what ki-emu lacks") {
    const Folder folder;
    const auto complaint = [&](const std::string& source, const std::string& option = "-g") {
        const support::ProcessResult result =
            nvcc({folder.write("k.cu", source + "\nint main() {}"), option, "-o", folder.path("k")});
        CHECK(result.exit_status == 1);
        return result.errors.substr(std::min(result.errors.rfind("ki-nvcc: "), result.errors.size()));
    };
    CHECK(has(complaint("__global__ void k(cudaTextureObject_t t) {}"), "textures and surfaces"));
    CHECK(has(complaint("cudaGraph_t graph;"), "graphs"));
    CHECK(has(complaint("#include <mma.h>"), "tensor cores"));
    CHECK(has(complaint("__global__ void a() {}\n__global__ void b() { a<<<1, 1>>>(); }"), "dynamic parallelism"));
    CHECK(has(complaint("#include <cublas_v2.h>"), "closed libraries"));
    CHECK(has(complaint("", "-lcufft"), "closed libraries"));
    CHECK(has(complaint("extern \"C\" int cuInit(int);\nint status = cuInit(0);"), "the driver API"));
    CHECK(has(complaint("#include <thrust/sort.h>\n#include <cuda_fp16.h>"), "CUDA_PATH"));
    CHECK(has(complaint("", "--no-such-option"), "unknown option '--no-such-option'"));
    CHECK(has(complaint("", "-ptx"), "no PTX"));
    CHECK(has(nvcc({"--options-file"}).errors, "'--options-file' needs a value"));
}

TEST_CASE("ki-nvcc reads nvcc's forms of an option") {
    const Folder folder;
    const std::string commands =
        nvcc({"--dryrun", "-c", folder.write("k.cu", ""), "-gencode=arch=compute_90,code=sm_90", "-arch", "sm_86",
              "-DA=1,2", "-Xcompiler", "-fPIC,-Wall", "--std=c++20", "--options-file",
              folder.write("more", "-I\"a b\" -O3\r\n")})
            .errors;
    for (const char* word : {"arch=sm_86", "-D A=1,2", "-fPIC -Wall", "-std=c++20", "'-Ia b'", "-O3"})
        CHECK(has(commands, word));
    const std::string link = nvcc({"--dryrun", folder.write("k.o", ""), "-Xcompiler", "-fopenmp", "-lgomp"}).errors;
    CHECK(has(link, "-fopenmp"));
    CHECK_FALSE(has(link, "gomp"));
}

TEST_CASE("PTX that ki-emu lacks refuses only the kernel that has it") {
    const Folder folder;
    const std::string path = folder.write("k.cu", R"(
        __global__ void fine() {}
        __global__ void matrix() { asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {a}, {b}, {c}, {d};"); }
        __global__ void modifier(int x) { asm volatile("prmt.b32.f4e %0, %0, %0, %0;" : "+r"(x)); }
        __global__ void __launch_bounds__(16) bounded() {})");
    const auto run = [&](const char* kernel) {
        return ki_emu({"run", path, "--kernel", kernel, "--groups", "1", "--group-size", "32"});
    };
    CHECK(run("fine").exit_status == 0);
    CHECK(run("fine").errors.empty());
    CHECK(run("matrix").exit_status == 3);
    CHECK(has(run("matrix").errors, "tensor cores"));
    CHECK(has(run("modifier").errors, "'prmt.b32.f4e': the modifier .f4e"));
    CHECK(has(run("bounded").errors, "allow 16 threads"));
    CHECK(has(run("other").errors, "no kernel named 'other'"));
}

} // namespace ki::test

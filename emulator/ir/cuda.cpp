#include "ir/cuda.hpp"

#include "support/error.hpp"

#include <fmt/format.h>

#include <array>
#include <cstring>
#include <sstream>

namespace ki::ir {
namespace {

constexpr std::string_view magic = "ki-emu-cuda-1 ";

struct Refusal {
    std::string_view feature;
    std::array<std::string_view, 16> words;
};

constexpr std::array refusals{
    Refusal{"textures and surfaces",
            {"tex1D", "tex2D", "tex3D", "texCubemap", "surf1D", "surf2D", "surf3D", "TextureObject", "SurfaceObject",
             "cudaResourceDesc", "cudaArray_t", "cudaMallocArray", "cudaMalloc3DArray", "cudaCreateChannelDesc",
             "named 'texture'"}},
    Refusal{"graphs",
            {"cudaGraphCreate", "cudaGraphLaunch", "cudaGraphInstantiate", "cudaGraph_t", "cudaStreamBeginCapture"}},
    Refusal{"tensor cores", {"wmma", "nvcuda", "mma.", "ldmatrix", "tcgen05"}},
    Refusal{"dynamic parallelism",
            {"reference to __global__ function", "call to global function", "kernel launch from __device__",
             "cudaLaunchDevice", "cudaGetParameterBuffer"}},
    Refusal{"NVIDIA's closed libraries",
            {"cublas", "cufft", "curand", "cusparse", "cusolver", "cudnn", "nccl", "nvjpeg", "nvrtc", "npp.h", "-lnpp",
             "cutensor"}},
    Refusal{"the driver API", {"cuInit", "cuCtx", "cuModule", "cuMem", "cuLaunchKernel", "cuDeviceGet"}},
    Refusal{"sharing with graphics or other processes", {"cudaGraphics", "cudaIpc", "cudaImportExternal"}},
    Refusal{"asynchronous copies and barriers in hardware; compile for sm_75, for which libcu++ has others",
            {"cp.async", "mbarrier"}},
    Refusal{"clusters", {".cluster", "_cluster", "cluster_group"}}};

} // namespace

std::string DeviceImage::bytes() const {
    return fmt::format("{}{} {:d} {:d} {} {}\n{}{}", magic, architecture, is_relocatable, has_per_thread_streams,
                       path.size(), bitcode.size(), path, bitcode);
}

DeviceImage DeviceImage::at(const char* start) {
    if (std::strncmp(start, magic.data(), magic.size()) != 0)
        throw BadInput("the program has device code that ki-nvcc has not built");
    const char* const rest = std::strchr(start, '\n') + 1;
    DeviceImage image;
    std::size_t path_size = 0;
    std::size_t size = 0;
    std::istringstream(std::string(start + magic.size(), rest)) >> image.architecture >> image.is_relocatable >>
        image.has_per_thread_streams >> path_size >> size;
    image.path.assign(rest, path_size);
    image.bitcode = {rest + path_size, size};
    return image;
}

std::string explain_cuda_error(std::string_view message) {
    if (const std::string_view feature = refused_cuda_feature(message); !feature.empty())
        return fmt::format("ki-emu does not support {}", feature);
    for (const char* start : {"'cuda_", "'cuda/", "'cuComplex", "'cooperative_groups", "'thrust/", "'cub/"})
        if (message.find(start) != message.npos && message.find("' file not found") != message.npos)
            return "that header is NVIDIA's: install the CUDA toolkit's headers, and set CUDA_PATH to their prefix";
    return "";
}

std::string_view refused_cuda_feature(std::string_view text) {
    for (const Refusal& refusal : refusals)
        for (const std::string_view word : refusal.words)
            if (!word.empty() && text.find(word) != text.npos) return refusal.feature;
    return {};
}

} // namespace ki::ir

// The languages by whose rules a back end is judged.
#pragma once

#include <array>
#include <string_view>

namespace ki::conformance {

struct Dialect {
    std::string_view name; ///< In the protocol.
    std::string_view title;
    /// Whether a barrier may lie in a loop whose length differs between items, in the iterations that all share.
    bool has_ragged_loops = false;
};

inline constexpr Dialect opencl_3_dialect{"opencl-3", "OpenCL C 3.0", true};
inline constexpr Dialect opencl_1_dialect{"opencl-1", "OpenCL C before 3.0"};
inline constexpr Dialect cuda_dialect{"cuda", "CUDA"};
inline constexpr Dialect intrinsics_dialect{"kernel-intrinsics", "KernelIntrinsics"};
inline constexpr std::array dialects{&opencl_3_dialect, &opencl_1_dialect, &cuda_dialect, &intrinsics_dialect};

} // namespace ki::conformance

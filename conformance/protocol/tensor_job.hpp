// Tensors, and steps on them. docs/built-in-kernels.md gives the same as a message.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace ki::conformance {

using Sizes = std::vector<std::uint64_t>;

struct JobTensor {
    std::string type;
    Sizes shape;
    /// blas, pitched, opaque, the name of an ML layout such as NHWC, or buffer for memory that is no tensor.
    std::string layout = "blas";
    Sizes leading_dims;
    Sizes leading_strides;
    int view_of = -1;
    std::uint64_t origin = 0; ///< Of a view, in bytes.
    std::string data; ///< All its memory; empty for a view or an opaque tensor.
};

struct JobStep {
    /// A built-in; copy, import or export; copy_buffer; or kernel, which runs the compiled one over `region`.
    std::string op;
    Sizes operands; ///< Positions of tensors. What is written comes last.
    bool trans_a = false;
    bool trans_b = false;
    std::array<double, 2> alpha{1, 0};
    std::array<double, 2> beta{};
    double coefficient = 0;
    double max_error = -1; ///< Negative for none.
    Sizes source_origin;
    Sizes target_origin;
    Sizes region;
    Sizes pitches; ///< Of the buffer in an import or export.
};

struct TensorJob {
    std::vector<JobTensor> tensors;
    std::vector<JobStep> steps;
    unsigned replays = 0; ///< If not zero, the steps are recorded in a command buffer that runs so often.
};

/// The data of each tensor afterwards; nothing if the device does not support a built-in with these attributes.
using JobResult = std::optional<std::vector<std::string>>;

} // namespace ki::conformance

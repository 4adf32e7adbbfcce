// What the suite asks of a back end. docs/conformance.md gives the same as messages.
#pragma once

#include "protocol/dialects.hpp"
#include "protocol/tensor_job.hpp"

#include <cstdint>
#include <functional>
#include <numeric>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

namespace ki::conformance {

/// Raise this with any change that an existing adapter could not follow, and keep speaking the earlier versions.
inline constexpr unsigned protocol_version = 1;

inline std::uint64_t product(const Sizes& sizes) {
    return std::accumulate(sizes.begin(), sizes.end(), std::uint64_t{1}, std::multiplies{});
}

struct Device {
    std::string description;
    std::string prelude;
    std::set<std::string> features;
    Sizes max_group_dims; ///< Three.
    std::uint64_t local_memory = 0;
    std::string cannot_launch; ///< Why kernels can only be compiled, if so.
    const Dialect* dialect = &opencl_3_dialect;
};

struct Argument {
    enum class Kind : std::uint8_t { Buffer, Value, Local };

    Kind kind = Kind::Buffer;
    std::uint64_t number = 0; ///< Of the buffer, or of bytes of local memory.
    std::string bytes; ///< Of a value.
};

/// Where a launch's arrays of local memory lie in the one array that CUDA has.
struct LocalOffsets {
    Sizes starts; ///< By argument.
    std::uint64_t end = 0;
};

struct Launch {
    /// The items of a problem are rounded up to whole groups, and the rest run too unless they are masked.
    enum class Unit : std::uint8_t { Groups, Problem, MaskedProblem };

    Unit unit = Unit::Groups;
    Sizes extent;
    Sizes group_size; ///< As many as `extent`.
    std::vector<Argument> arguments;

    /// Throws Refusal for an empty group.
    Sizes groups() const;
    LocalOffsets local_offsets() const;
};

/// The back end has answered with an error, and can go on.
class Refusal : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

class Backend {
public:
    Backend() = default;
    Backend(const Backend&) = delete;
    Backend& operator=(const Backend&) = delete;
    virtual ~Backend() = default;

    virtual Device device() = 0;
    /// The source starts with the prelude and has a kernel `k`, which replaces the one before. Returns its largest
    /// group.
    virtual std::uint64_t compile(const std::string& source) = 0;
    /// Makes or replaces a buffer.
    virtual void write(std::uint64_t buffer, const std::string& bytes) = 0;
    virtual std::string read(std::uint64_t buffer) = 0;
    /// Returns what the kernel has printed, apart from what has gone to standard output.
    virtual std::string launch(const Launch& launch) = 0;
    /// Only for a back end that lists the features.
    virtual JobResult run_tensors(const TensorJob& /*job*/) { throw Refusal("the back end has no tensors"); }
};

} // namespace ki::conformance

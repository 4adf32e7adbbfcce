// What a job on tensors should give, by plain loops that share nothing with the emulator's but the number formats.
#pragma once

#include "protocol/tensor_job.hpp"
#include "tensors/types.hpp"

namespace ki::conformance {

/// Of a tensor with a known layout: the elements from its first to past its last.
std::uint64_t slots_in(const JobTensor& tensor);

/// The data of each tensor afterwards. Sums are made in long double, which is exact for the suite's inputs.
std::vector<std::string> expected_of(TensorJob job);

} // namespace ki::conformance

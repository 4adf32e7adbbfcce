// Back ends with one deliberate defect each, which show that the suite catches what it is meant to. A mutant is the
// emulator with its checks off, and with changes made from outside to its prelude, its bytecode, launches or jobs.
#pragma once

#include "backends/emulator.hpp"

#include <functional>

namespace ki::conformance {

struct Mutant {
    std::string name;
    std::string clause; ///< That it breaks.
    std::string macros; ///< Lines such as "BARRIER() (void)0", which replace those of the prelude.
    std::function<void(ir::Kernel&)> change_code;
    std::function<void(Launch&)> change_launch;
    std::function<void(Device&)> change_device;
    std::function<void(TensorJob&)> change_job;
    /// Lock step shows lost updates, and running item by item shows missing barriers.
    runtime::EngineKind engine = runtime::EngineKind::Fiber;
    bool forgets_launches = false; ///< Each launch starts from what the host has written.
};

void add_tensor_mutants(std::vector<Mutant>& mutants);

const std::vector<Mutant>& all_mutants();
/// Throws BadInput, with the names that there are.
const Mutant& mutant_named(const std::string& name);
std::unique_ptr<Backend> make_mutant_backend(const Mutant& mutant);

} // namespace ki::conformance

#include "exec/simd/engine.hpp"

#include "exec/simd/interpreter.hpp"

namespace ki::simd {
namespace {

class SimdEngine final : public engine::Engine {
public:
    SimdEngine(const ir::Kernel& kernel, const Isa& isa, bool is_shuffled)
        : m_plan(kernel, *isa.kernels, is_shuffled) {}

    std::unique_ptr<engine::Worker> make_worker(const engine::Launch& launch) const override {
        return std::make_unique<Interpreter>(
            m_plan, launch, whole_blocks(static_cast<std::uint32_t>(ir::volume(launch.range.group_size))));
    }

private:
    Plan m_plan;
};

} // namespace

std::unique_ptr<engine::Engine> make_engine(const ir::Kernel& kernel, const Isa& isa, bool is_shuffled) {
    return std::make_unique<SimdEngine>(kernel, isa, is_shuffled);
}

} // namespace ki::simd

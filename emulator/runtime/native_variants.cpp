#include "runtime/native_variants.hpp"

namespace ki::runtime {
namespace {

/// Beyond this many, code is only generated for a launch that has none, and without constants.
constexpr std::size_t max_specialised = 6;
constexpr std::size_t max_variants = 16;

} // namespace

NativeVariants::NativeVariants(const check::Prepared& prepared, native::Geometry geometry, native::Target target,
                               bool uses_cache)
    : m_program(prepared, std::move(geometry), std::move(target)), m_compiler(Compiler::installed(uses_cache)),
      m_price(0.02) {
    for (const ir::Block& block : m_program.lowered.code.blocks)
        m_price += 2e-5 * static_cast<double>(block.instructions.size());
}

void NativeVariants::specialise(native::Variant& variant, std::span<const std::uint64_t> inputs) {
    if (!m_constants) {
        m_constants.emplace();
        for (const std::uint32_t input : m_program.dependence.steering_inputs)
            m_constants->emplace_back(input, inputs[input]);
    }
    std::erase_if(*m_constants, [&](const auto& input) { return inputs[input.first] != input.second; });
    if (m_entries.size() < max_specialised) variant.constants = *m_constants;
}

NativeVariants::Choice NativeVariants::best_for(const native::Variant& wanted,
                                                std::span<const std::uint64_t> inputs) const {
    const auto rank = [](const native::Variant& variant) {
        return std::tuple(variant.is_proved, std::ranges::count(variant.watches, 0), variant.constants.size());
    };
    const Entry* best = nullptr;
    for (const Entry& entry : m_entries)
        if (entry.job.code() && entry.variant.serves_for(wanted, inputs) &&
            (best == nullptr || rank(entry.variant) > rank(best->variant)))
            best = &entry;
    if (best == nullptr) return {};
    return {best->job.code(), rank(best->variant) >= rank(wanted) || m_entries.size() >= max_specialised};
}

NativeVariants::Choice NativeVariants::choose(native::Variant wanted, std::span<const std::uint64_t> inputs,
                                              double running_seconds, bool must_wait, const std::atomic<bool>& stop) {
    specialise(wanted, inputs);
    bool is_any_running = false;
    for (Entry& entry : m_entries) {
        entry.job.poll();
        is_any_running |= entry.job.is_running();
    }
    Choice choice = best_for(wanted, inputs);
    if (choice.is_best || (is_any_running && !must_wait)) return choice;

    // Only the latest job can be one that has not started.
    auto entry = std::ranges::find(m_entries, wanted, &Entry::variant);
    if (entry == m_entries.end()) {
        // Asking the cache costs a pass over the kernel.
        if (m_entries.size() >= max_variants || (!must_wait && m_cost + running_seconds < m_price / 16)) return choice;
        if (!m_entries.empty() && !m_entries.back().job.is_over() && !m_entries.back().job.is_running()) {
            if (!must_wait && m_cost + running_seconds < m_price) return choice;
            m_entries.pop_back();
        }
        entry = m_entries.insert(m_entries.end(), {wanted, CodeJob(m_compiler, m_program.request_for(wanted))});
    }
    if (!entry->job.is_over() && (must_wait || m_cost + running_seconds >= m_price)) {
        entry->job.start();
        m_cost = 0;
    }
    if (must_wait) entry->job.wait(stop);
    return best_for(wanted, inputs);
}

} // namespace ki::runtime

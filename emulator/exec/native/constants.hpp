// Adds values to a kernel, with one preset for each constant.
#pragma once

#include "ir/program.hpp"

#include <map>

namespace ki::native {

class Constants {
public:
    explicit Constants(ir::Kernel& kernel) : m_kernel(kernel) {}

    ir::ValueId fresh(ir::Type type) {
        m_kernel.value_types.push_back(type);
        return static_cast<ir::ValueId>(m_kernel.value_types.size() - 1);
    }

    ir::ValueId get(ir::Type type, std::uint64_t bits) {
        const auto [entry, is_new] = m_values.try_emplace({type, bits});
        if (is_new) m_kernel.presets.push_back({.value = entry->second = fresh(type), .bits = bits});
        return entry->second;
    }

private:
    ir::Kernel& m_kernel;
    std::map<std::pair<ir::Type, std::uint64_t>, ir::ValueId> m_values;
};

} // namespace ki::native

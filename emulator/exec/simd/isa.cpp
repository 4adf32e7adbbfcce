#include "exec/simd/isa.hpp"

#include "exec/ops/math.hpp"
#include "exec/simd/lanes/kernels.hpp"
#include "support/error.hpp"

#include <string>

namespace ki::simd {

namespace avx512 {
extern const Kernels kernels;
}
namespace avx2 {
extern const Kernels kernels;
}
namespace baseline {
extern const Kernels kernels;
}

const std::vector<Isa>& instruction_sets() {
    static const std::vector<Isa> sets = [] {
        std::vector<Isa> found;
#ifdef __x86_64__
        // These are the flags in emulator/CMakeLists.txt. Unlike xsimd's detection, this also asks the system.
        const bool has_avx2 = ops::has_hardware_fma() && __builtin_cpu_supports("bmi") &&
                              __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("f16c");
        const bool has_avx512 = has_avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512cd") &&
                                __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
                                __builtin_cpu_supports("avx512vl");
        found = {{"avx512", &avx512::kernels, has_avx512}, {"avx2", &avx2::kernels, has_avx2}};
#endif
        found.push_back({"baseline", &baseline::kernels, true});
        return found;
    }();
    return sets;
}

const Isa& choose_isa(std::string_view name) {
    const bool is_automatic = name.empty() || name == "auto";
    std::string known = "auto";
    for (const Isa& isa : instruction_sets()) {
        if (isa.is_available && (is_automatic || isa.name == name)) return isa;
        if (isa.name == name) throw Unsupported("this CPU lacks the instruction set " + std::string(name));
        known += ", " + std::string(isa.name);
    }
    throw BadInput("unknown instruction set '" + std::string(name) + "'; use one of " + known);
}

} // namespace ki::simd

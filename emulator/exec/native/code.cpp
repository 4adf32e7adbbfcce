#include "exec/native/code.hpp"

#include "support/error.hpp"

#include <sys/mman.h>

#include <cstring>

#ifdef __x86_64__
// Only their addresses are taken here, so their vector types need not be named.
extern "C" {
#define KI_MATH(name, function, ulp, ...)                                                                              \
    void Sleef_finz_##function##f16_##ulp##avx512f();                                                                  \
    void Sleef_finz_##function##d8_##ulp##avx512f();                                                                   \
    void Sleef_finz_##function##f8_##ulp##avx2();                                                                      \
    void Sleef_finz_##function##d4_##ulp##avx2();
#include "ir/opcodes.def"
}
#endif

namespace ki::native {

Code::Code(ir::native::Image image)
    : m_image(std::move(image)), m_size(m_image.bytes.size()),
      m_start(
          static_cast<std::byte*>(mmap(nullptr, m_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
    if (m_start == MAP_FAILED) throw std::bad_alloc();
    std::memcpy(m_start, std::exchange(m_image.bytes, {}).data(), m_size);
    if (mprotect(m_start, m_size, PROT_READ | PROT_EXEC) == 0) return;
    munmap(m_start, m_size);
    throw Unsupported("the system lets no generated code run");
}

Code::~Code() { munmap(m_start, m_size); }

const void* const* math_functions(unsigned register_size) {
    using Table = std::array<const void*, ir::op_count * ir::type_count>;
    static const std::array<Table, 2> tables = [] {
        std::array<Table, 2> filled{};
#ifdef __x86_64__
        const auto add = [&](std::size_t table, ir::Op op, void (*of_floats)(), void (*of_doubles)()) {
            filled[table][ir::native::evaluate_detail(op, ir::Type::F32)] = reinterpret_cast<const void*>(of_floats);
            filled[table][ir::native::evaluate_detail(op, ir::Type::F64)] = reinterpret_cast<const void*>(of_doubles);
        };
#define KI_MATH(name, function, ulp, ...)                                                                              \
    add(0, ir::Op::name, Sleef_finz_##function##f8_##ulp##avx2, Sleef_finz_##function##d4_##ulp##avx2);                \
    add(1, ir::Op::name, Sleef_finz_##function##f16_##ulp##avx512f, Sleef_finz_##function##d8_##ulp##avx512f);
#include "ir/opcodes.def"
#endif
        return filled;
    }();
    return tables[register_size == 64 ? 1 : 0].data();
}

} // namespace ki::native

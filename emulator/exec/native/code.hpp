// Machine code that is mapped into this process, and the functions that it calls.
#pragma once

#include "ir/native.hpp"

namespace ki::native {

class Code {
public:
    /// Throws Unsupported if the system lets no new code run.
    explicit Code(ir::native::Image image);
    Code(const Code&) = delete;
    Code& operator=(const Code&) = delete;
    ~Code();

    /// Without its bytes.
    const ir::native::Image& image() const { return m_image; }
    ir::native::PhaseFunction phase(std::size_t number) const {
        return reinterpret_cast<ir::native::PhaseFunction>(m_start + m_image.phases[number].entry);
    }

private:
    ir::native::Image m_image;
    std::size_t m_size;
    std::byte* m_start;
};

/// For ir::native::Context::math.
const void* const* math_functions(unsigned register_size);

} // namespace ki::native

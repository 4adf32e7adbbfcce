// An argument's memory on the host, seen as the scalars of its elements.
#pragma once

#include "exec/memory/bytes.hpp"
#include "ir/signature.hpp"

#include <cstring>
#include <optional>
#include <vector>

namespace ki::session {

/// One scalar in a buffer.
struct Cell {
    ir::Scalar type;
    std::byte* address = nullptr;

    std::uint64_t get() const {
        std::uint64_t bits = 0;
        std::memcpy(&bits, address, type.size);
        return bits;
    }
    void set(std::uint64_t bits) const { std::memcpy(address, &bits, type.size); }
};

/// Memory that is owned elsewhere, seen as the scalars of its elements.
class Elements {
public:
    Elements(std::span<std::byte> bytes, const ir::Layout& layout);

    const ir::Layout& layout() const { return m_layout; }
    std::uint64_t scalars() const { return m_bytes.size() / m_layout.size * m_width; }
    Cell cell(std::uint64_t index) const;

private:
    std::span<std::byte> m_bytes;
    const ir::Layout& m_layout;
    std::uint64_t m_width;
};

class Buffer {
public:
    Buffer() = default;
    /// Zeroed. Throws Unsupported if the machine has too little memory.
    Buffer(ir::Layout layout, std::uint64_t elements);

    std::span<std::byte> bytes() const { return m_bytes.span(); }
    const ir::Layout& layout() const { return m_layout; }
    std::uint64_t elements() const { return m_bytes.size() / m_layout.size; }
    std::uint64_t scalars() const { return elements() * m_scalars_per_element; }
    Cell cell(std::uint64_t index) const;
    Elements view() const { return {bytes(), m_layout}; }
    /// `layout` has the same size.
    void reinterpret(ir::Layout layout);

    /// The dimensions that an .npy file gave it, if one did.
    std::optional<std::vector<std::uint64_t>> shape;
    /// How that file showed its bytes, if not as the scalars of its elements: with padding, or as complex numbers.
    struct FileForm {
        std::string dtype;
        std::vector<std::uint64_t> shape;
    };
    std::optional<FileForm> file_form;
    /// A bit for each byte, or empty if all are defined.
    std::vector<std::uint64_t> undefined;
    void undefine() { undefined.assign((bytes().size() + 63) / 64, ~std::uint64_t{0}); }

private:
    ir::Layout m_layout;
    std::uint64_t m_scalars_per_element = 0;
    memory::Bytes m_bytes;
};

std::uint64_t scalars_in(const ir::Layout& layout);
/// The type of all scalars in a layout, if they have just one.
std::optional<ir::Scalar> common_scalar(const ir::Layout& layout);

} // namespace ki::session

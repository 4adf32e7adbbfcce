#include "session/arguments/buffer.hpp"

#include "support/error.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

namespace ki::session {

namespace {

/// `width` is the number of scalars in an element.
Cell cell_in(std::byte* data, const ir::Layout& layout, std::uint64_t width, std::uint64_t index) {
    std::byte* element = data + ((width == 1 ? index : index / width) * layout.size);
    std::uint64_t within = width == 1 ? 0 : index % width;
    auto field = layout.fields.begin();
    for (; within >= field->count; ++field) within -= field->count;
    return {field->scalar, element + field->offset + (within * field->scalar.size)};
}

} // namespace

std::uint64_t scalars_in(const ir::Layout& layout) {
    std::uint64_t count = 0;
    for (const ir::Field& field : layout.fields) count += field.count;
    return count;
}

std::optional<ir::Scalar> common_scalar(const ir::Layout& layout) {
    const auto differs = [&](const ir::Field& field) { return field.scalar != layout.fields[0].scalar; };
    if (layout.fields.empty() || std::ranges::any_of(layout.fields, differs)) return std::nullopt;
    return layout.fields[0].scalar;
}

Buffer::Buffer(ir::Layout layout, std::uint64_t elements) {
    reinterpret(std::move(layout));
    // The system might grant more, and kill the process once it is used.
    const auto available = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
    if (elements > available / m_layout.size)
        throw Unsupported(fmt::format("{} elements of {} bytes do not fit into this machine's {} MiB of memory",
                                      elements, m_layout.size, available >> 20U));
    m_bytes = memory::Bytes(elements * m_layout.size);
}

void Buffer::reinterpret(ir::Layout layout) {
    m_layout = std::move(layout);
    m_scalars_per_element = scalars_in(m_layout);
}

Cell Buffer::cell(std::uint64_t index) const { return cell_in(m_bytes.data(), m_layout, m_scalars_per_element, index); }

Elements::Elements(std::span<std::byte> bytes, const ir::Layout& layout)
    : m_bytes(bytes), m_layout(layout), m_width(scalars_in(layout)) {}

Cell Elements::cell(std::uint64_t index) const { return cell_in(m_bytes.data(), m_layout, m_width, index); }

} // namespace ki::session

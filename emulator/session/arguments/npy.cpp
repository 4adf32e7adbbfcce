#include "session/arguments/npy.hpp"

#include "session/arguments/scalars.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>

namespace ki::session {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t max_header_size = 1U << 20U;
constexpr std::string_view kind_letters = "iuf"; // In the order of ir::Scalar::Kind.
constexpr ir::Scalar byte_type{ir::Scalar::Kind::Unsigned, 1};

struct Header {
    std::string descr;
    bool is_fortran_order = false;
    std::vector<std::uint64_t> shape;

    std::string code() const { return descr.substr(std::min(descr.find_first_not_of("<>|="), descr.size())); }
};

std::string read_exactly(std::FILE* file, std::size_t size, const char* part) {
    std::string bytes(size, '\0');
    if (std::fread(bytes.data(), 1, size, file) != size) throw BadInput(fmt::format("it ends within its {}", part));
    return bytes;
}

/// What follows a key in the header, which is a Python dict.
std::string_view value_of(std::string_view dict, std::string_view key) {
    for (const char quote : {'\'', '"'}) {
        const std::size_t colon = dict.find(':', dict.find(quote + std::string(key) + quote));
        if (colon != std::string_view::npos) return support::trim(dict.substr(colon + 1));
    }
    throw BadInput(fmt::format("its header has no '{}'", key));
}

std::string_view enclosed(std::string_view value, char open, char close, const char* key) {
    const std::size_t end = value.find(close, 1);
    if (!value.starts_with(open) || end == std::string_view::npos)
        throw BadInput(fmt::format("the '{}' in its header is malformed", key));
    return value.substr(1, end - 1);
}

Header read_header(std::FILE* file) {
    std::array<char, 8> start{};
    const std::string_view found(start.data(), std::fread(start.data(), 1, start.size(), file));
    if (found.starts_with("PK")) throw BadInput("it is an .npz archive; save the one array with numpy.save");
    if (found.size() < start.size() || !found.starts_with(magic)) throw BadInput("it is not an .npy file");
    const int version = static_cast<unsigned char>(start[6]);
    if (version < 1 || version > 3) throw BadInput(fmt::format("it has the unknown .npy version {}", version));
    std::uint32_t size = 0;
    const std::string size_bytes = read_exactly(file, version == 1 ? 2 : 4, "header");
    std::memcpy(&size, size_bytes.data(), size_bytes.size());
    if (size > max_header_size) throw BadInput("its header is larger than the limit of 1 MiB");
    const std::string dict = read_exactly(file, size, "header");

    const std::string_view descr = value_of(dict, "descr");
    if (descr.starts_with('[')) throw BadInput("it has a structured dtype; save array.view('uint8') instead");
    const char quote = descr.starts_with('"') ? '"' : '\'';
    const std::string_view order = value_of(dict, "fortran_order");
    if (!order.starts_with("True") && !order.starts_with("False"))
        throw BadInput("the 'fortran_order' in its header is malformed");
    Header header{std::string(enclosed(descr, quote, quote, "descr")), order.starts_with("True"), {}};
    for (const std::string_view extent : support::split(enclosed(value_of(dict, "shape"), '(', ')', "shape"), ','))
        // Python 2 wrote long integers with an L.
        if (!extent.empty()) header.shape.push_back(support::parse_count(extent.substr(0, extent.find('L'))));
    return header;
}

/// A dtype without its byte order, such as "f4".
std::string code_of(ir::Scalar type) {
    return fmt::format("{}{}", kind_letters[static_cast<std::size_t>(type.kind)], type.size);
}

std::uint64_t count_of(const Header& header) {
    std::uint64_t count = 1;
    for (const std::uint64_t extent : header.shape)
        if (__builtin_mul_overflow(count, extent, &count)) throw BadInput("its shape is impossibly large");
    return count;
}

void check_length(const fs::path& path, std::uint64_t count, std::uint64_t size) {
    if (fs::is_regular_file(path) && count > fs::file_size(path) / size)
        throw BadInput(fmt::format("it is too short for the {} values of its shape", count));
}

/// How the file's scalars lie in an element: padding is in the file too if the last dimension has room for it.
ir::Layout layout_in_file(const Header& header, const ir::Layout& layout, ir::Scalar type) {
    const std::uint32_t padded = layout.size / type.size;
    const bool has_padding = !common_scalar(layout) || (header.shape.size() > 1 && header.shape.back() == padded);
    return has_padding ? ir::Layout{layout.size, {{type, 0, padded}}} : layout;
}

/// Steps through the positions in C order of a file's scalars.
class Cursor {
public:
    explicit Cursor(const Header& header) {
        std::uint64_t stride = 1;
        for (auto extent = header.shape.rbegin(); header.is_fortran_order && extent != header.shape.rend();
             stride *= *extent++)
            m_axes.insert(m_axes.begin(), {*extent, stride, 0});
    }

    std::uint64_t next() {
        if (m_axes.empty()) return m_position++;
        const std::uint64_t current = m_position;
        for (Axis& axis : m_axes) {
            m_position += axis.stride;
            if (++axis.index < axis.extent) break;
            m_position -= axis.stride * std::exchange(axis.index, 0);
        }
        return current;
    }

private:
    struct Axis {
        std::uint64_t extent;
        std::uint64_t stride;
        std::uint64_t index;
    };

    std::vector<Axis> m_axes;
    std::uint64_t m_position = 0;
};

Buffer read_array(const fs::path& path, std::FILE* file, const ir::Layout& layout) {
    const Header header = read_header(file);
    check_dtype(header.code(), layout);
    const ir::Scalar type = common_scalar(layout).value_or(byte_type);
    const std::uint64_t parts = header.code().starts_with('c') ? 2 : 1;
    Header of_scalars = header;
    if (parts > 1) of_scalars.shape.push_back(parts);
    const ir::Layout stored = layout_in_file(of_scalars, layout, type);
    const std::uint64_t count = count_of(of_scalars);
    if (count % scalars_in(stored) != 0)
        throw BadInput(
            fmt::format("its {} values are no whole number of elements of {} values", count, scalars_in(stored)));
    check_length(path, count, type.size);

    Buffer buffer(stored, count / scalars_in(stored));
    Cursor cursor(header);
    std::uint64_t number = 0;
    for (std::uint64_t done = 0; done < count;) {
        std::string chunk = read_exactly(file, std::min<std::uint64_t>(count - done, 1U << 16U) * type.size, "data");
        for (auto value = chunk.begin(); value != chunk.end(); value += type.size, ++done) {
            if (header.descr.starts_with('>')) std::reverse(value, value + type.size);
            if (done % parts == 0) number = cursor.next();
            std::memcpy(buffer.cell((number * parts) + (done % parts)).address, &*value, type.size);
        }
    }
    const bool shows_padding = common_scalar(layout) && scalars_in(stored) != scalars_in(layout);
    if (!shows_padding) buffer.shape = of_scalars.shape;
    if (shows_padding || (parts > 1 && count * type.size == buffer.bytes().size()))
        buffer.file_form = {header.code(), header.shape};
    buffer.reinterpret(layout);
    return buffer;
}

Array read_any_array(const fs::path& path, std::FILE* file) {
    const Header header = read_header(file);
    Array array{header.code(), 0, header.shape, header.is_fortran_order};
    for (const char kind : std::string_view("iufcbV"))
        for (const std::uint32_t size : {1U, 2U, 4U, 8U, 16U})
            if (array.code == kind + std::to_string(size)) array.element_size = size;
    if (array.element_size == 0)
        throw BadInput(fmt::format("its dtype is {}, which is no number", dtype_name(array.code)));
    check_length(path, count_of(header), array.element_size);
    array.bytes = Buffer({array.element_size}, count_of(header));
    const std::span<std::byte> bytes = array.bytes.bytes();
    if (std::fread(bytes.data(), 1, bytes.size(), file) != bytes.size()) throw BadInput("it ends within its data");
    const std::size_t part = std::max(array.element_size / (array.code[0] == 'c' ? 2 : 1), 1U);
    for (std::size_t first = 0; header.descr.starts_with('>') && first < bytes.size(); first += part)
        std::ranges::reverse(bytes.subspan(first, part));
    return array;
}

std::string header_for(const std::string& code, const std::vector<std::uint64_t>& shape) {
    std::string dict =
        fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}", code.substr(1) == "1" ? '|' : '<',
                    code, fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
    // The data start at a multiple of 64 bytes, after the magic, the version, the header's size and a newline.
    dict.append(63 - ((magic.size() + 4 + dict.size()) % 64), ' ') += '\n';
    return std::string(magic) +
           std::string{1, 0, static_cast<char>(dict.size()), static_cast<char>(dict.size() >> 8U)} + dict;
}

} // namespace

std::string dtype_name(std::string_view code) {
    constexpr std::array<std::pair<char, const char*>, 4> kinds{
        {{'i', "int"}, {'u', "uint"}, {'f', "float"}, {'c', "complex"}}};
    for (const auto& [letter, word] : kinds)
        for (const unsigned size : {1U, 2U, 4U, 8U, 16U, 32U})
            if (code == letter + std::to_string(size)) return word + std::to_string(8 * size);
    if (code == "b1") return "bool";
    return code.starts_with('O') ? "object" : std::string(code);
}

void check_dtype(const std::string& code, const ir::Layout& layout) {
    const ir::Scalar type = common_scalar(layout).value_or(byte_type);
    const bool is_complex = code.starts_with('c');
    const bool has_floats = type.kind == ir::Scalar::Kind::Float && type.size >= 4;
    const std::string wanted = is_complex && has_floats ? fmt::format("c{}", 2 * type.size) : code_of(type);
    const bool is_unsigned_twin = type.is_signless && code == code_of({ir::Scalar::Kind::Unsigned, type.size});
    if (code == wanted || is_unsigned_twin || (code == "b1" && type.size == 1)) return;
    std::string advice =
        fmt::format("; convert it with .{}('{}')", common_scalar(layout) ? "astype" : "view", dtype_name(wanted));
    // That would drop the imaginary parts.
    if (is_complex && !has_floats && common_scalar(layout)) advice.clear();
    throw BadInput(
        fmt::format("its dtype is {}, but the parameter needs {}{}", dtype_name(code), dtype_name(wanted), advice));
}

Array read_any_npy(const fs::path& path) {
    const support::File file = support::open_for_reading(path);
    return with_context("cannot use '" + path.string() + "': ", [&] { return read_any_array(path, file.get()); });
}

void write_any_npy(const fs::path& path, const std::string& code, const std::vector<std::uint64_t>& shape,
                   std::span<const std::byte> bytes) {
    const std::string header = header_for(code, shape);
    support::write_file(path, [&](std::FILE* file) {
        std::fwrite(header.data(), 1, header.size(), file);
        std::fwrite(bytes.data(), 1, bytes.size(), file);
    });
}

Buffer read_npy(const fs::path& path, const ir::Layout& layout) {
    const support::File file = support::open_for_reading(path);
    return with_context("cannot use '" + path.string() + "': ", [&] { return read_array(path, file.get(), layout); });
}

void write_npy(const fs::path& path, const Buffer& buffer) {
    if (buffer.file_form) return write_any_npy(path, buffer.file_form->dtype, buffer.file_form->shape, buffer.bytes());
    const std::optional<ir::Scalar> common = common_scalar(buffer.layout());
    const ir::Scalar type = common.value_or(byte_type);
    const std::uint64_t width = common ? scalars_in(buffer.layout()) : buffer.layout().size;
    std::vector<std::uint64_t> shape{buffer.elements()};
    if (width > 1) shape.push_back(width);
    shape = buffer.shape.value_or(shape);

    const std::string header = header_for(code_of(type), shape);
    support::write_file(path, [&](std::FILE* file) {
        std::fwrite(header.data(), 1, header.size(), file);
        if (width * type.size == buffer.layout().size)
            std::fwrite(buffer.bytes().data(), 1, buffer.bytes().size(), file);
        else
            for (std::uint64_t i = 0; i < buffer.scalars(); ++i)
                std::fwrite(buffer.cell(i).address, 1, type.size, file);
    });
}

} // namespace ki::session

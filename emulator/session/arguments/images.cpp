#include "session/arguments/images.hpp"

#include "runtime/device.hpp"
#include "session/arguments/scalars.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

namespace ki::session {
namespace {

template <class Rows> const auto& row_named(const Rows& rows, std::string_view name) {
    std::vector<std::string_view> names;
    for (const auto& row : rows) names.push_back(row.name);
    return rows[with_context(fmt::format("'{}': ", name), [&] { return support::position_among(name, names); })];
}

ir::ImageLayout layout_of(ir::ImageFormat format, unsigned axes, std::string_view text) {
    constexpr std::uint64_t longest = 1U << 24U;
    const std::vector<std::string_view> parts = support::split(text, '/');
    const std::vector<std::string_view> lengths = support::split(parts[0], 'x');
    if (lengths.size() != axes || (parts.size() != 1 && parts.size() != 3))
        throw BadInput(
            fmt::format("the size must have the form {}", std::string_view("WxHxD").substr(0, (2 * axes) - 1)));
    ir::Index size{1, 1, 1};
    for (unsigned axis = 0; axis < axes; ++axis) size[axis] = support::parse_between(lengths[axis], 1, longest);
    ir::ImageLayout layout = ir::ImageLayout::packed(format, size);
    for (std::size_t axis = 1; axis < parts.size(); ++axis) {
        layout.steps.at(axis) = support::parse_between(parts[axis], layout.steps.at(axis - 1) * size.at(axis - 1),
                                                       runtime::max_buffer_size);
        if (layout.steps.at(axis) % format.texel_size() != 0) throw BadInput("a step must be a whole number of texels");
    }
    if (layout.steps[2] > runtime::max_buffer_size) throw BadInput("the size is too large");
    return layout;
}

} // namespace

ImageSpec::ImageSpec(const ir::Parameter& parameter, std::string_view spec) {
    const std::vector<std::string_view> words = support::split(spec, ':');
    if (words.size() < 4 || words[0] != "image")
        throw BadInput("an image has the form image:ORDER:TYPE:SIZE[:CONTENTS], such as image:rgba:float:8x8:iota");
    const ir::ImageFormat format{&row_named(ir::channel_orders, words[1]), &row_named(ir::channel_types, words[2])};
    if (!format.is_valid()) throw BadInput(fmt::format("the order {} cannot have the type {}", words[1], words[2]));
    layout = layout_of(format, ir::image_shapes.at(parameter.image_shape).axes(), words[3]);
    texel = format.texel();
    texels = layout.steps[2] * layout.size[2] / texel.size;
    contents = words.size() == 4 ? "zeros" : spec.substr(static_cast<std::size_t>(words[4].begin() - spec.begin()));
}

std::uint32_t parse_sampler(std::string_view spec) {
    std::uint32_t bits = row_named(ir::sampler_flags, "nearest").bits;
    for (const std::string_view word : support::split(spec, ',')) {
        const ir::SamplerFlag& flag = row_named(ir::sampler_flags, word);
        bits = (bits & ~flag.mask) | flag.bits;
    }
    return bits;
}

} // namespace ki::session

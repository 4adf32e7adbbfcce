// Images and samplers as kernels see them. The numbers are OpenCL C's CLK_ constants, which for formats are also the
// host's CL_ ones.
#pragma once

#include "ir/range.hpp"
#include "ir/signature.hpp"

#include <algorithm>

namespace ki::ir {

/// The layers of an array lie along the axis after the image's own.
struct ImageShape {
    std::string_view type_name;
    unsigned dimensions;
    bool is_array;

    unsigned axes() const { return dimensions + (is_array ? 1 : 0); }
};

inline constexpr std::array image_shapes{
    ImageShape{"image1d_t", 1, false}, ImageShape{"image1d_buffer_t", 1, false}, ImageShape{"image1d_array_t", 1, true},
    ImageShape{"image2d_t", 2, false}, ImageShape{"image2d_array_t", 2, true},   ImageShape{"image3d_t", 3, false}};

struct ChannelOrder {
    std::string_view name;
    std::uint32_t number;
    unsigned channels;
    /// A hexadecimal digit each for red, green, blue and alpha: its stored channel, or 4 for zero and 5 for one.
    std::uint32_t sources;

    unsigned source_of(unsigned component) const { return (sources >> (12 - (4 * component))) & 15U; }
};

inline constexpr std::array channel_orders{
    ChannelOrder{"r", 0x10B0, 1, 0x0445},         ChannelOrder{"a", 0x10B1, 1, 0x4440},
    ChannelOrder{"rg", 0x10B2, 2, 0x0145},        ChannelOrder{"ra", 0x10B3, 2, 0x0441},
    ChannelOrder{"rgba", 0x10B5, 4, 0x0123},      ChannelOrder{"bgra", 0x10B6, 4, 0x2103},
    ChannelOrder{"argb", 0x10B7, 4, 0x1230},      ChannelOrder{"intensity", 0x10B8, 1, 0x0000},
    ChannelOrder{"luminance", 0x10B9, 1, 0x0005}, ChannelOrder{"abgr", 0x10C3, 4, 0x3210}};

struct ChannelType {
    std::string_view name;
    std::uint32_t number;
    Scalar stored;
    bool is_normalized = false;
};

inline constexpr std::array channel_types{ChannelType{"snorm_int8", 0x10D0, {Scalar::Kind::Signed, 1}, true},
                                          ChannelType{"snorm_int16", 0x10D1, {Scalar::Kind::Signed, 2}, true},
                                          ChannelType{"unorm_int8", 0x10D2, {Scalar::Kind::Unsigned, 1}, true},
                                          ChannelType{"unorm_int16", 0x10D3, {Scalar::Kind::Unsigned, 2}, true},
                                          ChannelType{"signed_int8", 0x10D7, {Scalar::Kind::Signed, 1}},
                                          ChannelType{"signed_int16", 0x10D8, {Scalar::Kind::Signed, 2}},
                                          ChannelType{"signed_int32", 0x10D9, {Scalar::Kind::Signed, 4}},
                                          ChannelType{"unsigned_int8", 0x10DA, {Scalar::Kind::Unsigned, 1}},
                                          ChannelType{"unsigned_int16", 0x10DB, {Scalar::Kind::Unsigned, 2}},
                                          ChannelType{"unsigned_int32", 0x10DC, {Scalar::Kind::Unsigned, 4}},
                                          ChannelType{"half_float", 0x10DD, {Scalar::Kind::Float, 2}},
                                          ChannelType{"float", 0x10DE, {Scalar::Kind::Float, 4}}};

struct ImageFormat {
    const ChannelOrder* order = nullptr;
    const ChannelType* type = nullptr;

    bool operator==(const ImageFormat&) const = default;
    std::uint32_t texel_size() const { return order->channels * type->stored.size; }

    Layout texel() const { return {texel_size(), {{type->stored, 0, order->channels}}}; }

    /// Whether OpenCL allows the pair.
    bool is_valid() const {
        if (order->name == "intensity" || order->name == "luminance")
            return type->is_normalized || type->stored.kind == Scalar::Kind::Float;
        return order->channels < 4 || order->name == "rgba" || type->stored.size == 1;
    }
};

/// What an image argument has as its extents. compiler/builtins/images.cl reads them.
enum class ImageField : std::uint8_t {
    Width,
    Height,
    Depth,
    StepY,
    StepZ,
    Order,
    Type,
    Channels,
    Sources,
    ChannelSize,
    ChannelKind,
    IsNormalized,
    Count
};

struct ImageLayout {
    ImageFormat format;
    Index size{1, 1, 1};
    Index steps{}; ///< In bytes, along each axis.

    static ImageLayout packed(ImageFormat format, const Index& size) {
        const std::uint64_t row = format.texel_size() * size[0];
        return {format, size, {format.texel_size(), row, row * size[1]}};
    }

    /// The inverse of extents().
    static ImageLayout from_extents(const std::vector<std::uint64_t>& extents) {
        const auto field = [&](ImageField which) { return extents.at(static_cast<std::size_t>(which)); };
        const ImageFormat format{&*std::ranges::find(channel_orders, field(ImageField::Order), &ChannelOrder::number),
                                 &*std::ranges::find(channel_types, field(ImageField::Type), &ChannelType::number)};
        return {format,
                {field(ImageField::Width), field(ImageField::Height), field(ImageField::Depth)},
                {format.texel_size(), field(ImageField::StepY), field(ImageField::StepZ)}};
    }

    std::vector<std::uint64_t> extents() const {
        const auto& [order, type] = format;
        return {size[0],
                size[1],
                size[2],
                steps[1],
                steps[2],
                order->number,
                type->number,
                order->channels,
                order->sources,
                type->stored.size,
                static_cast<std::uint64_t>(type->stored.kind),
                type->is_normalized ? 1U : 0U};
    }
};

/// A sampler is a uint: the sum of some of these.
struct SamplerFlag {
    std::string_view name;
    std::uint32_t bits;
    std::uint32_t mask; ///< Of the flags that it excludes.
};

inline constexpr std::array sampler_flags{
    SamplerFlag{"unnormalized", 0, 1},     SamplerFlag{"normalized", 1, 1}, SamplerFlag{"none", 0, 14},
    SamplerFlag{"clamp_to_edge", 2, 14},   SamplerFlag{"clamp", 4, 14},     SamplerFlag{"repeat", 6, 14},
    SamplerFlag{"mirrored_repeat", 8, 14}, SamplerFlag{"nearest", 16, 48},  SamplerFlag{"linear", 32, 48}};

} // namespace ki::ir

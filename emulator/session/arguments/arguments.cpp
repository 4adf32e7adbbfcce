#include "session/arguments/arguments.hpp"

#include "ir/cuda.hpp"
#include "runtime/device.hpp"
#include "session/arguments/images.hpp"
#include "session/arguments/npy.hpp"
#include "session/arguments/scalars.hpp"
#include "session/arguments/variables.hpp"
#include "session/files/sim.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <random>

namespace ki::session {
namespace {

constexpr const char* buffer_forms =
    "zeros:N, iota:N, fill:V:N, random:N, uninit:N, a list such as 1,2,3, @FILE.npy or @FILE.bin";

[[noreturn]] void reject(const ir::Kernel& kernel, const std::string& message) {
    throw BadInput(message + "\n  " + ir::signature(kernel));
}

bool is_word(const std::string& spec) {
    return std::isalpha(static_cast<unsigned char>(spec[0])) != 0 && !spec.starts_with("inf") &&
           !spec.starts_with("nan");
}

/// Runs `make`, and puts its errors into context.
template <class Make>
auto explained(const ir::Kernel& kernel, const Assignment& assignment, std::string_view option, Make make) {
    constexpr std::size_t max_quoted = 60;
    const std::string given =
        fmt::format("{} {}={}{}: ", option, assignment.name, assignment.value.substr(0, max_quoted),
                    assignment.value.size() > max_quoted ? "..." : "");
    try {
        return with_context(given, make);
    } catch (const BadInput& error) {
        reject(kernel, error.what());
    }
}

/// `count` is N, or extents such as 4x3 with the fastest first.
Buffer zeroed(const ir::Layout& layout, std::string_view count) {
    std::vector<std::uint64_t> shape;
    std::uint64_t elements = 1;
    for (const std::string_view extent : support::split(count, 'x'))
        if (__builtin_mul_overflow(elements, *shape.insert(shape.begin(), support::parse_count(extent)), &elements))
            throw BadInput("the size is too large");
    Buffer buffer(layout, elements);
    if (shape.size() == 1) return buffer;
    if (const std::uint64_t width = common_scalar(layout) ? scalars_in(layout) : layout.size; width > 1)
        shape.push_back(width);
    buffer.shape = shape;
    return buffer;
}

template <class Bits> Buffer generated(const ir::Layout& layout, std::string_view count, Bits bits_for) {
    Buffer buffer = zeroed(layout, count);
    for (std::uint64_t i = 0, end = buffer.scalars(); i < end; ++i) {
        const Cell cell = buffer.cell(i);
        cell.set(bits_for(cell.type, i));
    }
    return buffer;
}

Buffer filled(const ir::Layout& layout, std::string_view values, std::string_view count) {
    const std::vector<std::string_view> parts = support::split(values, ',');
    const Buffer element = generated(
        layout, "1", [&](ir::Scalar type, std::uint64_t i) { return parse_scalar(type, parts[i % parts.size()]); });
    if (parts.size() != 1 && parts.size() != element.scalars())
        throw BadInput(fmt::format("an element has {} values, not {}", element.scalars(), parts.size()));
    Buffer buffer = zeroed(layout, count);
    for (std::size_t offset = 0; offset < buffer.bytes().size(); offset += layout.size)
        std::memcpy(buffer.bytes().data() + offset, element.bytes().data(), layout.size);
    return buffer;
}

Buffer listed(const ir::Layout& layout, std::string_view list) {
    std::vector<std::string_view> parts = support::split(list, ',');
    if (parts.size() > 1 && parts.back().empty()) parts.pop_back();
    const std::uint64_t width = scalars_in(layout);
    if (width == 0 || parts.size() % width != 0)
        throw BadInput(fmt::format("an element has {} values, and the list has {}", width, parts.size()));
    return generated(layout, std::to_string(parts.size() / width),
                     [&](ir::Scalar type, std::uint64_t i) { return parse_scalar(type, parts[i]); });
}

Buffer from_file(const ir::Layout& layout, const std::filesystem::path& path) {
    const std::string extension = support::extension_of(path);
    if (extension == ".npy" || extension == ".npz") return read_npy(path, layout);
    if (extension != ".bin") throw BadInput("a file must end in .npy, or in .bin for raw bytes");
    const support::File file = support::open_for_reading(path);
    if (!std::filesystem::is_regular_file(path))
        throw BadInput(fmt::format("'{}' is not a regular file", path.string()));
    const std::uintmax_t size = std::filesystem::file_size(path);
    if (size % layout.size != 0)
        throw BadInput(
            fmt::format("the file's {} bytes are no whole number of elements of {} bytes", size, layout.size));
    Buffer buffer(layout, size / layout.size);
    if (std::fread(buffer.bytes().data(), 1, size, file.get()) != size)
        throw BadInput(fmt::format("cannot read all of '{}'", path.string()));
    return buffer;
}

Buffer from_form(const ir::Layout& layout, const std::vector<std::string_view>& words, std::seed_seq& seed) {
    const std::string_view form = words[0];
    if (form == "fill" && words.size() == 3) return filled(layout, words[1], words[2]);
    if (words.size() == 2) {
        if (form == "zeros" || form == "uninit") {
            Buffer buffer = zeroed(layout, words[1]);
            if (form == "uninit") buffer.undefine();
            return buffer;
        }
        if (form == "iota") return generated(layout, words[1], scalar_from_count);
        std::mt19937_64 noise(seed);
        if (form == "random")
            return generated(layout, words[1],
                             [&](ir::Scalar type, std::uint64_t) { return scalar_from_noise(type, noise()); });
    }
    throw BadInput(fmt::format("a buffer is one of {}", buffer_forms));
}

std::uint64_t local_size(const ir::Parameter& parameter, std::string_view spec) {
    if (spec.starts_with(sim_spec_mark)) return sim_size(spec);
    if (!spec.starts_with("local:"))
        throw BadInput(fmt::format("'{}' is local memory, which takes local:N", parameter.name));
    std::uint64_t size = 0;
    if (__builtin_mul_overflow(support::parse_count(spec.substr(6)), std::uint64_t{parameter.layout.size}, &size))
        throw BadInput("the size is too large");
    return size;
}

Buffer contents_of(const ir::Layout& layout, const std::string& spec, std::seed_seq& seed) {
    if (spec.starts_with('@')) return from_file(layout, spec.substr(1));
    const std::vector<std::string_view> words = support::split(spec, ':');
    return words.size() == 1 && !is_word(spec) ? listed(layout, spec) : from_form(layout, words, seed);
}

Buffer texels_of(const ir::Parameter& parameter, const std::string& spec, std::seed_seq& seed) {
    const ImageSpec image(parameter, spec);
    Buffer texels = contents_of(
        image.texel, is_word(image.contents) ? fmt::format("{}:{}", image.contents, image.texels) : image.contents,
        seed);
    if (texels.elements() != image.texels)
        throw BadInput(fmt::format("the image has {} texels, not {}", image.texels, texels.elements()));
    return texels;
}

Buffer value_of(const ir::Parameter& parameter, const std::string& spec) {
    if (spec.starts_with(sim_spec_mark)) return sim_contents(parameter, spec);
    if (spec.starts_with('@')) return from_file(parameter.layout, spec.substr(1));
    if (spec.find(':') != spec.npos) throw BadInput(fmt::format("'{}' takes a value, not a buffer", parameter.name));
    return listed(parameter.layout, parameter.kind == ir::Parameter::Kind::Sampler && is_word(spec)
                                        ? std::to_string(parse_sampler(spec))
                                        : spec);
}

/// alias:NAME[:OFFSET:BYTES]
runtime::Argument alias_of(const ir::Kernel& kernel, const Arguments& arguments, std::string_view spec) {
    const std::vector<std::string_view> words = support::split(spec, ':');
    if (words.size() != 2 && words.size() != 4)
        throw BadInput("an alias has the form alias:NAME or alias:NAME:OFFSET:BYTES");
    const std::size_t owner = find_buffer(kernel, std::string(words[1]), "an alias");
    runtime::Argument view = arguments.views[owner];
    if (arguments.buffers[owner].bytes().data() == nullptr)
        throw BadInput(fmt::format("'{}' has no memory of its own", words[1]));
    if (words.size() == 2) return view;
    const std::uint64_t offset = support::parse_between(words[2], 0, view.size);
    const std::uint64_t size = support::parse_between(words[3], 0, view.size - offset);
    if (offset % memory::Bytes::alignment != 0)
        throw BadInput(fmt::format("the offset must be a multiple of {}", memory::Bytes::alignment));
    return {view.data + offset, size, {}, false, size == view.size ? view.undefined : nullptr};
}

std::string example(const ir::Parameter& parameter) {
    if (parameter.is_image()) return fmt::format("--arg {}=image:rgba:float:SIZE", parameter.name);
    if (parameter.kind == ir::Parameter::Kind::Sampler) return fmt::format("--arg {}=nearest,clamp", parameter.name);
    if (!parameter.is_pointer()) return fmt::format("--arg {}=VALUE", parameter.name);
    return fmt::format("--arg {}={}:N", parameter.name, parameter.space == ir::Space::Local ? "local" : "zeros");
}

} // namespace

std::vector<std::uint64_t> extents_for(const ir::Parameter& parameter, std::vector<std::uint64_t> extents,
                                       std::uint64_t elements) {
    if (parameter.rank <= 1) return {};
    const bool has_enough = extents.size() >= parameter.rank;
    extents.resize(parameter.rank);
    std::ranges::reverse(extents);
    if (!has_enough || std::accumulate(extents.begin(), extents.end(), std::uint64_t{1}, std::multiplies{}) != elements)
        throw BadInput(fmt::format("'{}' needs {} extents: give them as in zeros:4x3, or by the shape of an array",
                                   parameter.name, parameter.rank));
    return extents;
}

std::size_t find_parameter(const ir::Kernel& kernel, const std::string& name) {
    for (std::size_t i = 0; i < kernel.parameters.size(); ++i)
        if (kernel.parameters[i].name == name || std::to_string(i) == name) return i;
    reject(kernel, fmt::format("kernel {} has no parameter '{}'", kernel.name, name));
}

std::size_t find_buffer(const ir::Kernel& kernel, const std::string& name, std::string_view option) {
    const std::size_t index = find_parameter(kernel, name);
    const ir::Space space = kernel.parameters[index].space;
    if (space != ir::Space::Global && space != ir::Space::Constant)
        reject(kernel, fmt::format("{} needs a global or constant buffer, and '{}' is not one", option, name));
    return index;
}

void retype(ir::Kernel& kernel, const Assignment& type) {
    const std::size_t index = find_parameter(kernel, type.name);
    ir::Parameter& parameter = kernel.parameters[index];
    parameter.layout = explained(kernel, type, "--type", [&] {
        const std::optional<ir::Layout> layout = ir::layout_named(type.value);
        if (!layout) throw BadInput("a type is a scalar or vector of OpenCL C, such as uint or float4");
        if (parameter.kind != ir::Parameter::Kind::Plain ||
            (!parameter.is_pointer() && layout->size != parameter.layout.size))
            throw BadInput(fmt::format("it cannot stand for '{}'", parameter.declaration));
        return *layout;
    });
    for (ir::Object& object : kernel.objects)
        if (object.parameter == index) object.element_size = parameter.layout.size;
}

void describe_by_position(Options& options, const ir::Kernel& source) {
    const auto renumber = [&](std::string& name) { name = std::to_string(find_parameter(source, name)); };
    for (std::vector<Assignment>* list : {&options.arguments, &options.traits, &options.saved, &options.expected})
        for (Assignment& assignment : *list) renumber(assignment.name);
    std::ranges::for_each(options.printed, renumber);
}

Buffer make_contents(const ir::Kernel& kernel, std::size_t index, const Assignment& assignment, std::string_view option,
                     std::uint64_t seed) {
    const ir::Parameter& parameter = kernel.parameters[index];
    const std::string& spec = assignment.value;
    return explained(kernel, assignment, option, [&] {
        std::seed_seq sequence{seed, seed >> 32U, std::uint64_t{index}};
        if (parameter.is_image()) return texels_of(parameter, spec, sequence);
        if (parameter.is_pointer())
            return spec.starts_with(sim_spec_mark) ? sim_contents(parameter, spec)
                                                   : contents_of(parameter.layout, spec, sequence);
        Buffer value = value_of(parameter, spec);
        if (value.elements() != 1)
            throw BadInput(fmt::format("'{}' takes {}, not {}", parameter.name,
                                       support::counted(scalars_in(parameter.layout), "value"), value.scalars()));
        return value;
    });
}

Arguments::Arguments(const ir::Kernel& kernel, const std::vector<Assignment>& assignments, std::uint64_t seed)
    : chosen(kernel.parameters.size()) {
    for (const Assignment& assignment : assignments) chosen[find_parameter(kernel, assignment.name)] = assignment;
    std::vector<std::string> missing;
    for (std::size_t i = 0; i < chosen.size(); ++i)
        if (chosen[i].name.empty() && i < kernel.declared_parameters().size())
            missing.push_back(example(kernel.parameters[i]));
    if (!missing.empty())
        reject(kernel,
               fmt::format("missing {}: {}", missing.size() == 1 ? "argument" : "arguments", fmt::join(missing, " ")));

    buffers.resize(chosen.size());
    views.resize(chosen.size());
    std::vector<std::size_t> aliases;
    for (std::size_t i = 0; i < chosen.size(); ++i) {
        const ir::Parameter& parameter = kernel.parameters[i];
        const std::string& spec = chosen[i].value;
        const bool is_buffer = parameter.is_pointer() && !parameter.is_image();
        if (spec.empty()) continue;
        if (parameter.space == ir::Space::Local) {
            views[i].size = explained(kernel, chosen[i], "--arg", [&] { return local_size(parameter, spec); });
        } else if (is_buffer && spec.starts_with("alias:")) {
            aliases.push_back(i);
        } else if (!is_buffer || spec != "null") {
            const std::span bytes = (buffers[i] = make_contents(kernel, i, chosen[i], "--arg", seed)).bytes();
            views[i] = {bytes.data(), is_buffer && spec.starts_with(sim_spec_mark) ? sim_size(spec) : bytes.size(),
                        explained(kernel, chosen[i], "--arg",
                                  [&] {
                                      return parameter.is_image()
                                                 ? ImageSpec(parameter, spec).layout.extents()
                                                 : extents_for(parameter,
                                                               buffers[i].shape.value_or(std::vector<std::uint64_t>{}),
                                                               buffers[i].elements());
                                  }),
                        false, &buffers[i].undefined};
        }
    }
    for (const std::size_t i : aliases)
        views[i] = explained(kernel, chosen[i], "--arg", [&] { return alias_of(kernel, *this, chosen[i].value); });
    add_variables(kernel, views, [&](std::size_t i) {
        const ir::Parameter& parameter = kernel.parameters[i];
        buffers[i] =
            Buffer(parameter.layout, (parameter.variable->size + parameter.layout.size - 1) / parameter.layout.size);
        return buffers[i].bytes().data();
    });
}

Arguments::Arguments(const ir::Kernel& kernel, const Options& options)
    : Arguments(kernel, options.arguments, options.seed_of_data()) {
    for (std::size_t i = 0; i < views.size(); ++i)
        if (const auto& variable = kernel.parameters[i].variable;
            variable && variable->symbol == ir::dynamic_shared_symbol && chosen[i].name.empty())
            views[i].size = options.shared_memory;
    for (const Assignment& trait : options.traits) add_trait(kernel, trait);
}

void Arguments::add_trait(const ir::Kernel& kernel, const Assignment& trait) {
    const std::size_t index = find_parameter(kernel, trait.name);
    runtime::Argument& view = views[index];
    explained(kernel, trait, "--buffer", [&] {
        const std::string_view text = trait.value;
        const std::string_view value = text.substr(text.find(':') + 1);
        if (!kernel.parameters[index].is_pointer()) throw BadInput("the parameter is no pointer");
        if (text.starts_with("bytes:")) {
            view.size = support::parse_between(value, 0, view.size);
        } else if (text.starts_with("start:")) {
            view.start = support::parse_between(value, 0, view.size);
        } else if (text.starts_with("undefined:@")) {
            const std::string bits = support::read_file(value.substr(1), runtime::max_buffer_size / 8);
            if (view.undefined != &buffers[index].undefined || bits.size() != (view.size + 7) / 8)
                throw BadInput("the file must have a bit for each byte of a buffer");
            buffers[index].undefine();
            std::memcpy(view.undefined->data(), bits.data(), bits.size());
        } else {
            view.promise = support::parse_choice<ir::Promise>(text, ir::promise_names);
        }
    });
}

} // namespace ki::session

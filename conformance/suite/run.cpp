#include "suite/run.hpp"

#include "exec/engine/schedule.hpp"
#include "suite/language.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

namespace ki::conformance {
namespace {

constexpr std::size_t max_problems = 5;
/// After `out` and `cells`, for what has no item.
constexpr std::size_t spare_elements = 16;

Coordinates padded(const Sizes& sizes) {
    Coordinates result{1, 1, 1};
    std::copy_n(sizes.begin(), std::min(sizes.size(), result.size()), result.begin());
    return result;
}

Coordinates unravel(Number linear, const Coordinates& size) {
    return {linear % size[0], linear / size[0] % size[1], linear / size[0] / size[1]};
}

Real input(Type type, Inputs inputs, std::uint64_t index) {
    const std::uint64_t noise = engine::mix_bits(index);
    if (inputs == Inputs::Small) return static_cast<Real>(noise % 41) - (type.kind == Type::Kind::Unsigned ? 0 : 20);
    return type.kind == Type::Kind::Float ? Real{0.5} + std::ldexp(static_cast<Real>(noise), -61)
                                          : static_cast<Real>(noise);
}

std::string text_of(Type type, Real number) {
    return type.kind == Type::Kind::Float ? fmt::format("{}", static_cast<double>(number))
                                          : fmt::format("{:.0f}", number);
}

} // namespace

Real Item::in(std::uint64_t item) const { return run.in[(std::size_t{g} * items) + (item % items)]; }
Coordinates Item::local_id() const { return unravel(l, run.group_size()); }
Coordinates Item::group_id() const { return unravel(g, run.group_counts()); }

Coordinates Item::global_id() const {
    Coordinates id = local_id();
    for (std::size_t d = 0; d < id.size(); ++d) id[d] += group_id()[d] * run.group_size()[d];
    return id;
}

Run::Run(Backend& backend, const CaseKernel& kernel, Type element, const CaseSizes& shape, std::uint64_t largest_group,
         const Stress& given_stress)
    : type(element), device(backend.device()), max_group_size(largest_group), stress(given_stress), m_backend(backend),
      m_kernel(kernel) {
    for (std::uint64_t buffer = 0; buffer < buffers().size(); ++buffer) request.arguments.push_back({.number = buffer});
    pass(u32, n);
    reshape(shape);
}

void Run::reshape(const CaseSizes& shape) {
    request = {shape.unit, shape.extent, shape.group_size, request.arguments};
    m_group_counts = request.groups();
    groups = static_cast<Number>(product(m_group_counts));
    group_items = static_cast<Number>(product(shape.group_size));
    out = Array(type, (std::size_t{items()} * m_kernel.width) + spare_elements, untouched);
    cells = Array(type, items() + spare_elements);
    notes = Array(u32, mentions(m_kernel.body, "notes") ? 8 * std::size_t{items()} : 1);
    in = Array(type, items() + spare_elements);
    for (std::size_t i = 0; i < in.size(); ++i) in.set(i, input(type, m_kernel.inputs, i));
}

Coordinates Run::group_size() const { return padded(request.group_size); }
Coordinates Run::group_counts() const { return padded(m_group_counts); }

void Run::upload() {
    for (std::size_t i = 0; i < buffers().size(); ++i) m_backend.write(i, buffers()[i]->bytes);
}

void Run::download() {
    for (std::size_t i = 0; i < buffers().size(); ++i) {
        const std::string bytes = m_backend.read(i);
        Array& buffer = *buffers()[i];
        if (bytes.size() != buffer.bytes.size())
            throw Refusal(fmt::format("a buffer of {} bytes is read back with {}", buffer.bytes.size(), bytes.size()));
        if (&buffer != &in) buffer.bytes = bytes;
        else if (bytes != in.bytes) fail("'in' has changed");
    }
    for (std::size_t index = out.size() - spare_elements; index < out.size(); ++index) expect(out, index, untouched);
}

void Run::pass(Type value_type, Real number) {
    request.arguments.push_back({Argument::Kind::Value, 0, Array(value_type, 1, number).bytes});
}

void Run::launch(unsigned times) {
    last_launch = {{out, in, cells, notes}, request, times};
    upload();
    output.clear();
    while (times-- > 0) output += m_backend.launch(request);
    download();
}

void Run::expect_refusal() {
    upload();
    try {
        m_backend.launch(request);
        fail(fmt::format("{} groups of {} are launched without an error", fmt::join(request.extent, "x"),
                         fmt::join(request.group_size, "x")));
    } catch (const Refusal&) {
        download();
        expect_each([](const Item&) { return Values{untouched}; });
    }
}

void Run::expect(const Array& array, std::size_t index, Value expected) {
    if (expected.is_met_by(array.type(), array[index])) return;
    const bool is_out = &array == &out;
    if (last_launch && expected.ulps == 0 && last_launch->wrong.size() < Reproducer::max_wrong) {
        const auto arrays = buffers();
        if (const std::size_t buffer = std::ranges::find(arrays, &array) - arrays.begin(); buffer < arrays.size())
            last_launch->wrong.push_back({buffer, index, expected.number});
    }
    const Real shown = expected.ulps > 0 ? expected.number : narrowed(array.type(), expected.number);
    std::string problem = fmt::format("{}[{}] is {}, expected {}", is_out ? "out" : "cells", index,
                                      text_of(array.type(), array[index]), text_of(array.type(), shown));
    if (expected.ulps > 0) problem += fmt::format(" within {} ulp", expected.ulps);
    if (const auto i = static_cast<Number>(index / m_kernel.width); is_out && i < items())
        problem += fmt::format(", for item ({}) of group ({})", fmt::join(item(i).local_id(), ","),
                               fmt::join(item(i).group_id(), ","));
    fail(problem + (is_out && array[index] == untouched ? "; it seems unwritten" : ""));
}

void Run::expect_each(const std::function<Values(const Item&)>& expected) {
    for (Number i = 0; i < items(); ++i) {
        const Values values = expected(item(i));
        for (unsigned column = 0; column < m_kernel.width; ++column)
            expect(out, (std::size_t{i} * m_kernel.width) + column, values.at(column));
    }
}

void Run::fail(std::string problem) {
    if (++m_count <= max_problems) m_problems.push_back(std::move(problem));
}

std::string Run::problems() const {
    return fmt::format("{}{}", fmt::join(m_problems, "\n"),
                       m_count > max_problems ? fmt::format("\nand {} more", m_count - max_problems) : "");
}

} // namespace ki::conformance

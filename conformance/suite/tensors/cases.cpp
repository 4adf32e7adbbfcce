// The cases about tensors, built-in kernels and command buffers. Inputs are small whole numbers unless a case says
// otherwise, so a result is exact in any order and precision.
#include "exec/engine/schedule.hpp"
#include "suite/tensors/model.hpp"
#include "suite/tensors/tensor_case.hpp"
#include "tensors/opencl_numbers.hpp"

#include <fmt/format.h>

namespace ki::conformance {
namespace {

using Cases = std::vector<TensorCase>;
using Expectation = TensorCase::Expectation;
using Text = std::string;

JobTensor row_major(const Text& type, const Sizes& shape) {
    JobTensor tensor{type, shape};
    for (std::uint64_t axis = shape.size() - 1; axis > 0; --axis) tensor.leading_dims.push_back(axis);
    return tensor;
}
JobTensor named(const Text& layout, const Text& type, const Sizes& shape) { return {type, shape, layout}; }
JobTensor plain(const Text& type, const Sizes& shape) { return named("buffer", type, shape); }

/// For a batch of matrices.
JobTensor laid_out(const Text& layout, const Sizes& shape) {
    if (layout == "rows") return row_major("float32", shape);
    if (layout == "columns") return {"float32", shape, "blas", {1, 2}};
    if (layout == "batch_fastest") return {"float32", shape, "blas", {0, 2}};
    if (layout == "CHW") return named(layout, "float32", shape);
    const std::uint64_t fastest = layout == "pitched_rows" ? 2 : 1;
    const std::uint64_t pitch = shape[fastest] + 3;
    return {"float32", shape, "pitched", {fastest, 3 - fastest}, {pitch, (pitch * shape[3 - fastest]) + 5}};
}

JobTensor holding(JobTensor tensor, const std::function<tensors::Value(std::uint64_t)>& value) {
    const tensors::Type type = tensors::type_named(tensor.type);
    tensor.data.resize(slots_in(tensor) * tensors::size_of(type));
    for (std::uint64_t slot = 0; slot < slots_in(tensor); ++slot)
        tensors::store(type, reinterpret_cast<std::byte*>(&tensor.data[slot * tensors::size_of(type)]), value(slot));
    return tensor;
}
JobTensor holding(const JobTensor& tensor, const std::vector<tensors::Real>& values) {
    return holding(tensor, [&](std::uint64_t slot) { return values[slot % values.size()]; });
}

JobTensor view(int parent, std::uint64_t origin, JobTensor tensor) {
    tensor.view_of = parent;
    tensor.origin = origin;
    return tensor;
}

/// Fills the memory that has no data yet, gaps and results too.
TensorCase& add(Cases& cases, Text id, std::vector<JobTensor> tensors, std::vector<JobStep> steps = {},
                unsigned replays = 0) {
    std::uint64_t seed = 0;
    for (JobTensor& tensor : tensors) {
        if (!tensor.data.empty() || tensor.view_of >= 0 || tensor.layout == "opaque") continue;
        const int least = tensor.type.starts_with('u') ? 0 : -2;
        const auto small = [&] { return static_cast<tensors::Real>(engine::mix_bits(++seed) % 5) + least; };
        tensor = holding(tensor, [&](std::uint64_t) {
            return tensors::Value{small(), tensor.type.starts_with("complex") ? small() : 0};
        });
    }
    return cases.emplace_back(TensorCase{std::move(id), {std::move(tensors), std::move(steps), replays}});
}

JobStep transfer(const Text& op, const Sizes& operands, const Sizes& region, Sizes from = {}, Sizes to = {},
                 const Sizes& pitches = {}) {
    from.resize(region.size());
    to.resize(region.size());
    return {.op = op,
            .operands = operands,
            .source_origin = from,
            .target_origin = to,
            .region = region,
            .pitches = pitches};
}

constexpr std::array layouts{"rows", "columns", "pitched_rows", "pitched_columns", "batch_fastest", "CHW"};
/// No device aligns sub-buffers more strictly.
constexpr std::uint64_t view_origin = 4096;

void add_tensor_cases(Cases& cases) {
    for (const Text layout : layouts) {
        const JobTensor tensor = laid_out(layout, {2, 3, 4});
        add(cases, "tensor/memory/" + layout, {tensor, plain("float32", {slots_in(tensor)})},
            {{"copy_buffer", {0, 1}}});
        add(cases, "tensor/transfers/copy/" + layout, {laid_out("rows", {3, 4, 5}), tensor},
            {transfer("copy", {0, 1}, {2, 2, 3}, {1, 2, 1}, {0, 1, 1})});
        add(cases, "tensor/transfers/import/" + layout, {tensor, plain("float32", {2, 3, 4})},
            {transfer("import", {0, 1}, {2, 3, 4})});
    }
    for (const tensors::MlLayout& layout : tensors::ml_layouts) {
        Sizes shape{2, 3, 4, 5};
        shape.resize(layout.name.size());
        const Text name(layout.name);
        add(cases, "tensor/transfers/export/" + name, {plain("int16", shape), named(name, "int16", shape)},
            {transfer("export", {0, 1}, shape)});
    }
    add(cases, "tensor/transfers/pitched_memory",
        {plain("float64", {3, 5, 7}), row_major("float64", {2, 4, 4}), plain("float64", {2, 3, 6})},
        {transfer("export", {0, 1}, {2, 3, 2}, {1, 1, 4}, {0, 1, 2}, {5, 7}),
         transfer("import", {1, 2}, {2, 2, 4}, {0, 2, 0}, {0, 1, 1}, {3, 6})});
    add(cases, "tensor/transfers/opaque",
        {plain("uint8", {3, 4}), named("opaque", "uint8", {3, 4}), named("CN", "uint8", {3, 4})},
        {transfer("export", {0, 1}, {3, 4}), transfer("copy", {1, 2}, {2, 3}, {1, 1})});

    const JobTensor whole = row_major("float32", {1100});
    const JobTensor part = view(0, view_origin, row_major("float32", {3, 4}));
    add(cases, "tensor/views/kernel", {whole, view(0, view_origin, row_major("float32", {12}))},
        {{.op = "kernel", .operands = {1}, .region = {12}}});
    add(cases, "tensor/views/matmul",
        {whole, view(0, 0, row_major("float32", {3, 3})), row_major("float32", {3, 4}), part}, {{"matmul", {1, 2, 3}}});

    const auto add_error = [&](const Text& name, const std::function<void(JobTensor&)>& spoil) {
        TensorCase& added = add(cases, "tensor/errors/" + name, {row_major("float32", {2, 3, 4})});
        spoil(added.job.tensors[0]);
        added.expectation = Expectation::Error;
    };
    add_error("empty_dimension", [](JobTensor& tensor) { tensor.shape[1] = 0; });
    add_error("repeated_leading_dimension", [](JobTensor& tensor) { tensor.leading_dims = {2, 2}; });
    add_error("leading_dimension_past_the_rank", [](JobTensor& tensor) { tensor.leading_dims = {2, 3}; });
    add_error("overlapping_batches", [](JobTensor& tensor) {
        tensor = {"float32", tensor.shape, "pitched", {2, 1}, {4, 8}, -1, 0, tensor.data};
    });
}

void add_product_cases(Cases& cases) {
    const std::vector<std::pair<Text, Text>> types{
        {"float16", "float16"},       {"float16", "float32"}, {"bfloat16", "bfloat16"}, {"bfloat16", "float32"},
        {"float32", "float32"},       {"float32", "float64"}, {"float64", "float64"},   {"complex64", "complex64"},
        {"complex128", "complex128"}, {"int8", "int32"},      {"uint8", "uint32"},      {"int16", "int64"},
        {"int32", "int32"},           {"uint64", "uint64"},   {"int4", "int16"},        {"float8_e4m3", "float32"}};
    for (const auto& [from, to] : types) {
        const Text name = fmt::format("{}-to-{}", from, to);
        add(cases, "product/values/" + name, {row_major(from, {5, 7}), row_major(from, {7, 3}), row_major(to, {5, 3})},
            {{"matmul", {0, 1, 2}}});
        const double imaginary = from.starts_with("complex") ? 1 : 0;
        add(cases, "product/gemm/" + name,
            {row_major(from, {4, 3}), row_major(from, {3, 5}), row_major(to, {4, 5}), row_major(to, {4, 5})},
            {{.op = "gemm", .operands = {0, 1, 2, 3}, .alpha = {2, imaginary}, .beta = {3, -imaginary}}});
    }
    add(cases, "product/values/wider_than_the_inputs",
        {holding(row_major("int8", {2, 40}), {-128, 127, -128}), holding(row_major("int8", {40, 2}), {-128}),
         row_major("int32", {2, 2})},
        {{"matmul", {0, 1, 2}}});
    add(cases, "product/values/large",
        {row_major("float32", {70, 33}), row_major("float32", {33, 19}), row_major("float32", {70, 19})},
        {{"matmul", {0, 1, 2}}});
    add(cases, "product/gemm/in_place",
        {laid_out("rows", {2, 4, 3}), laid_out("columns", {2, 3, 5}), laid_out("pitched_rows", {2, 4, 5})},
        {{.op = "gemm", .operands = {0, 1, 2, 2}, .beta = {1, 0}}});

    for (std::size_t i = 0; i < layouts.size(); ++i)
        for (const unsigned flags : {0U, 1U, 2U, 3U})
            add(cases,
                fmt::format("product/layouts/{}/{}{}", layouts.at(i), (flags & 1U) != 0 ? 't' : 'n',
                            flags > 1 ? 't' : 'n'),
                {laid_out(layouts.at(i), (flags & 1U) != 0 ? Sizes{3, 5, 4} : Sizes{3, 4, 5}),
                 laid_out(layouts.at((i + flags) % layouts.size()), flags > 1 ? Sizes{3, 2, 5} : Sizes{3, 5, 2}),
                 laid_out(layouts.at(i), {3, 4, 2})},
                {{"matmul", {0, 1, 2}, (flags & 1U) != 0, flags > 1}});
    add(cases, "product/layouts/two_batch_dimensions",
        {named("NHWC", "float32", {2, 3, 4, 5}), named("NCHW", "float32", {2, 3, 5, 2}),
         row_major("float32", {2, 3, 4, 2})},
        {{"matmul", {0, 1, 2}}});

    for (const auto& [type, large] : {std::pair<Text, tensors::Real>("float32", 0x1p40L), {"float64", 0x1p60L}})
        add(cases, "product/bound/cancellation/" + type,
            {holding(row_major(type, {2, 12}), {large, 1, -large}), holding(row_major(type, {12, 2}), {1}),
             row_major(type, {2, 2})},
            {{.op = "matmul", .operands = {0, 1, 2}, .max_error = 2}})
            .tolerance = 2 * static_cast<double>(tensors::ulp_at(tensors::type_named(type), 4));

    const auto noise = [](std::uint64_t slot) {
        return static_cast<tensors::Real>(engine::mix_bits(slot) % 4096) / 4096;
    };
    const JobTensor square = holding(row_major("float32", {40, 40}), noise);
    TensorCase& repeated = add(cases, "product/repeatable/gemm", {square, square, square, square},
                               {{.op = "gemm", .operands = {0, 1, 2, 3}, .beta = {1, 0}}});
    repeated.expectation = Expectation::RepeatedValues;
    repeated.tolerance = 43 * 41 * 0x1p-24;
}

void add_element_cases(Cases& cases) {
    for (const Text type : {"float16", "bfloat16", "float32", "float64"})
        add(cases, "element/leaky-relu/" + type, {row_major(type, {3, 17}), named("CN", type, {3, 17})},
            {{.op = "leaky_relu", .operands = {0, 1}, .coefficient = 0.25}});
    add(cases, "element/leaky-relu/in_place", {laid_out("pitched_columns", {2, 3, 4})},
        {{.op = "leaky_relu", .operands = {0, 0}, .coefficient = 3}});

    for (const Text type : {"int8", "uint16", "int64", "float16", "bfloat16", "float64", "float8_e5m2"}) {
        add(cases, "element/convert/from-" + type, {row_major(type, {4, 9}), named("CN", "float32", {4, 9})},
            {{"convert", {0, 1}}});
        add(cases, "element/convert/to-" + type,
            {holding(row_major("float32", {11}), {0, 1, 2, 3, 96}), row_major(type, {11})}, {{"convert", {0, 1}}});
    }

    for (const Text type : {"float32", "float16"}) {
        const std::vector tensors{row_major(type, {2, 4, 5, 3}), row_major("float32", {2, 4, 2, 3}),
                                  holding(row_major("int64", {1, 1, 2, 2}), {4, 0, 1, 3}),
                                  row_major(type, {2, 4, 5, 3})};
        add(cases, "element/set-rows/" + type, tensors, {{"set_rows", {0, 1, 2, 3}}});
        add(cases, "element/set-rows/in_place/" + type, tensors, {{"set_rows", {0, 1, 2, 0}}});
    }
}

void add_error_cases(Cases& cases) {
    const auto add_error = [&](const Text& name, const std::vector<JobTensor>& tensors, const JobStep& step) {
        add(cases, "built-in/errors/" + name, tensors, {step}).expectation = Expectation::Error;
    };
    const auto floats = [](const Sizes& shape) { return row_major("float32", shape); };
    const JobStep matmul{"matmul", {0, 1, 2}};
    add_error("inner_extents_differ", {floats({2, 3}), floats({4, 2}), floats({2, 2})}, matmul);
    add_error("result_has_another_shape", {floats({2, 3}), floats({3, 2}), floats({2, 3})}, matmul);
    add_error("ranks_differ", {floats({2, 2, 3}), floats({3, 2}), floats({2, 2, 2})}, matmul);
    add_error("batches_differ", {floats({2, 2, 3}), floats({3, 3, 2}), floats({2, 2, 2})}, matmul);
    add_error("result_is_narrower", {floats({2, 2}), floats({2, 2}), row_major("float16", {2, 2})}, matmul);
    add_error("result_loses_the_sign",
              {row_major("int8", {2, 2}), row_major("int8", {2, 2}), row_major("uint32", {2, 2})}, matmul);
    add_error("negative_coefficient", {floats({4})}, {.op = "leaky_relu", .operands = {0, 0}, .coefficient = -1});
    add_error("converted_shapes_differ", {floats({4}), row_major("int32", {5})}, {"convert", {0, 1}});
}

void add_command_cases(Cases& cases) {
    const JobStep kernel{.op = "kernel", .operands = {0}, .region = {16}};
    const JobTensor buffer = plain("float32", {16});
    const JobTensor matrix = row_major("float32", {4, 4});
    for (const unsigned replays : {1U, 3U}) {
        const Text times = fmt::format("/{}-times", replays);
        add(cases, "commands/replay/kernel" + times, {buffer}, {kernel}, replays);
        add(cases, "commands/replay/kernels_and_copies" + times, {buffer, buffer, buffer},
            {{"copy_buffer", {0, 1}}, kernel, {"copy_buffer", {0, 2}}, kernel}, replays);
        add(cases, "commands/replay/gemm" + times, {matrix, matrix, matrix},
            {{.op = "gemm", .operands = {0, 1, 2, 2}, .beta = {1, 0}}}, replays);
        add(cases, "commands/replay/transfers" + times, {buffer, row_major("float32", {16}), buffer},
            {kernel, transfer("export", {0, 1}, {16}), transfer("import", {1, 2}, {8}, {3}, {5})}, replays);
    }
    const JobStep product{"matmul", {0, 1, 2}};
    const auto relu = [](std::uint64_t from, std::uint64_t to) {
        return JobStep{.op = "leaky_relu", .operands = {from, to}, .coefficient = 0.5};
    };
    const std::vector four{matrix, matrix, matrix, matrix};
    add(cases, "commands/fusion/in_place", four, {product, relu(2, 2)}, 1);
    add(cases, "commands/fusion/product_stays_visible", four, {product, relu(2, 3)}, 1);
    add(cases, "commands/fusion/into_a_factor", four, {product, relu(2, 1)}, 2);
    add(cases, "commands/fusion/of_another_tensor", four, {product, relu(0, 3)}, 1);
    add(cases, "commands/fusion/then_convert", {matrix, matrix, matrix, named("CN", "float16", {4, 4})},
        {product, relu(2, 2), {"convert", {2, 3}}}, 1);
}

} // namespace

std::vector<TensorCase> make_tensor_cases() {
    Cases cases;
    for (const auto add_some :
         {add_tensor_cases, add_product_cases, add_element_cases, add_error_cases, add_command_cases})
        add_some(cases);
    return cases;
}

} // namespace ki::conformance

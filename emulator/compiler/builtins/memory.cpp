// Vector loads and stores, and the generic address space.
#include "compiler/builtins/builtins.hpp"

#include <algorithm>
#include <bit>

namespace ki::compiler {
namespace {

/// The "a" forms of the half functions are aligned to the whole vector, and count three components as four.
std::pair<Pointer, AccessRules> locate(const Call& call, NumberType stored, unsigned width) {
    const bool is_aligned = call.name.find("a_half") != std::string::npos;
    const std::size_t last = call.arguments.size() - 1;
    const unsigned stride = stored.bytes() * (is_aligned ? std::bit_ceil(width) : width);
    return {call.pointer(last).plus(call[last - 1][0], stride), {is_aligned ? stride : stored.bytes()}};
}

NumberType stored_type(const Call& call, NumberType own) {
    return call.name.find("_half") != std::string::npos ? float16 : own;
}

Numbers load_vector(const Call& call) {
    const NumberType stored = stored_type(call, call.result_type);
    const auto [pointer, rules] = locate(call, stored, call.result_width);
    Numbers values = load(pointer, stored, call.result_width, rules);
    for (Number& value : values) value = convert(value, call.result_type);
    return values;
}

Numbers store_vector(const Call& call) {
    Numbers values = call[0];
    const NumberType stored = stored_type(call, values[0].type);
    if (stored != values[0].type)
        for (Number& value : values) value = round_to_float(value, stored, rounding_in(call.name, Rounding::Nearest));
    const auto [pointer, rules] = locate(call, stored, static_cast<unsigned>(values.size()));
    store(pointer, values, rules);
    return {};
}

Builtin cast_to(ir::Space space) {
    return [space](const Call& call) {
        const Number address = call.pointer(0).address();
        return Numbers{select(lies_in(call.pointer(0), space), address, address.like(0))};
    };
}

Numbers fence_for(const Call& call) {
    return {select(lies_in(call.pointer(0), ir::Space::Local), constant(call.builder, uint32, ir::local_fence),
                   constant(call.builder, uint32, ir::global_fence))};
}

Numbers test_space(const Call& call) {
    return {lies_in(call.pointer(0), static_cast<ir::Space>(call.builder.constant_bits(call[1][0].id).value()))};
}

Numbers declare(const Call& call) {
    call.builder.effect(ir::Op::Declare, ir::Type::I32, {}, call.pointer(0).object);
    return {};
}

/// The one extent of a view parameter is that of its buffer, whose bounds are tested anyway.
bool spans_object(const Call& call, Number extent) {
    const Pointer& start = call.pointer(0);
    const ir::Kernel& kernel = call.builder.kernel();
    if (start.object == ir::none || !start.terms.empty() || start.displacement != 0) return false;
    return std::ranges::any_of(kernel.presets, [&](const ir::Preset& preset) {
        return preset.value == extent.id && preset.kind == ir::Preset::Kind::Extent &&
               preset.parameter == kernel.objects[start.object].parameter &&
               kernel.parameters[preset.parameter].rank == 1;
    });
}

Numbers extent_of_view(const Call& call) {
    const auto argument = [&](std::size_t index) {
        return static_cast<std::uint32_t>(call.builder.constant_bits(call[index][0].id).value());
    };
    return {{&call.builder,
             call.builder.preset(ir::Type::I64,
                                 {.kind = ir::Preset::Kind::Extent, .parameter = argument(0), .offset = argument(1)}),
             uint64}};
}

/// Which image a pointer stands for may be known only in the run.
Numbers field_of_image(const Call& call) {
    const auto which = static_cast<std::uint32_t>(call.builder.constant_bits(call[1][0].id).value());
    const Pointer& image = call.pointer(0);
    const ir::Kernel& kernel = call.builder.kernel();
    Number result = constant(call.builder, uint64, 0);
    for (ir::ObjectId id = 0; id < kernel.objects.size(); ++id) {
        const std::uint32_t parameter = kernel.objects[id].parameter;
        if (parameter == ir::none || !kernel.parameters[parameter].is_image() ||
            (image.object != ir::none && image.object != id))
            continue;
        const auto known = std::ranges::find_if(kernel.presets, [&](const ir::Preset& preset) {
            return preset.kind == ir::Preset::Kind::Extent && preset.parameter == parameter && preset.offset == which;
        });
        const Number field{
            &call.builder,
            known != kernel.presets.end()
                ? known->value
                : call.builder.preset(ir::Type::I64,
                                      {.kind = ir::Preset::Kind::Extent, .parameter = parameter, .offset = which}),
            uint64};
        result = image.object == id ? field
                                    : select(image.address() == result.from_bits(ir::address_of(id, ir::Space::Global)),
                                             field, result);
    }
    return {result};
}

/// Checks an index into a C++ view or an image against the extent of its dimension.
Numbers check_index(const Call& call) {
    const Number index = call[1][0].as_unsigned();
    const Number extent = call[2][0].as_unsigned();
    if (!spans_object(call, extent))
        call.builder.require(ir::Rule::Index, (index < extent).id, call.pointer(0).object, index.id, extent.id);
    return {};
}

/// What compiler::require() leaves.
Numbers require_rule(const Call& call) {
    call.builder.require(static_cast<ir::Rule>(call.builder.constant_bits(call[0][0].id).value()), call[1][0].id,
                         call.pointer(4).object, call[2][0].id, call[3][0].id);
    return {};
}

/// For ki_built_ins.h.
Numbers require_apart(const Call& call) {
    call.builder.require(ir::Rule::ResultApart, (call[0][0] != 0).id);
    return {};
}

} // namespace

Number lies_in(const Pointer& pointer, ir::Space space) {
    if (pointer.object != ir::none)
        return constant(*pointer.builder, boolean,
                        pointer.builder->kernel().objects[pointer.object].space == space ? 1 : 0);
    // Below the windows lies memory that is shared with the host.
    const Number address = pointer.address();
    return select(address < address.from_bits(ir::first_window), address.like(static_cast<int>(ir::Space::Global)),
                  (address >> ir::window_bits) & 3) == static_cast<int>(space);
}

void add_memory_builtins(BuiltinTable& table) {
    for (const std::string form : {"", "_half", "a_half"}) {
        for (const char* width : width_suffixes) {
            table.emplace("vload" + form + width, load_vector);
            for (const char* rounding : rounding_suffixes)
                table.emplace("vstore" + form + width + rounding, store_vector);
        }
    }
    table.insert({{"__to_global", cast_to(ir::Space::Global)},
                  {"__to_local", cast_to(ir::Space::Local)},
                  {"__to_private", cast_to(ir::Space::Private)},
                  {"get_fence", fence_for},
                  {"lies_in", test_space},
                  {"check_index", check_index},
                  {"require", require_rule},
                  {"require_apart", require_apart},
                  {"declare", declare},
                  {"image_field", field_of_image},
                  {"extent", extent_of_view}});
    // A hint, which may name any address.
    table.emplace("prefetch", [](const Call&) { return Numbers{}; });
}

} // namespace ki::compiler

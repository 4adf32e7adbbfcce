// The API's route through ki-compile and the engines.
#include "hosts/cpp/bytecode.hpp"
#include "exec/ops/scalars.hpp"
#include "hosts/cpp/convert.hpp"
#include "report/wording.hpp"
#include "runtime/compiler.hpp"
#include "session/launcher.hpp"
#include "support/float_environment.hpp"

#include <cmath>
#include <cstring>

namespace ki::detail {

namespace {

using passing = argument::passing;

ir::Scalar scalar_of(const argument& given) {
    return {static_cast<ir::Scalar::Kind>(given.type), static_cast<std::uint8_t>(given.element_size)};
}

/// A number is converted to its parameter's type as in a call, unless that would change an integer's value.
std::uint64_t converted(const argument& given, ir::Scalar wanted) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, given.data, given.element_size);
    if (scalar_of(given) == wanted) return bits;
    const support::DefaultFloatEnvironment environment;
    const long double value = ops::scalar_value(scalar_of(given), bits);
    if (wanted.kind == ir::Scalar::Kind::Float) return ops::float_bits(wanted, static_cast<double>(value));
    if (given.type == argument::number::floating_point) throw BadInput("it needs an integer");
    if (value < 0) bits = static_cast<std::uint64_t>(static_cast<std::int64_t>(value));
    bits &= ~std::uint64_t{0} >> (64 - (8U * wanted.size));
    if (ops::scalar_value(wanted, bits) != value) throw BadInput("the value does not fit");
    return bits;
}

/// `number` receives a converted value.
runtime::Argument bind(const ir::Parameter& parameter, const argument& given, std::uint64_t& number) {
    const ir::Layout& layout = parameter.layout;
    const bool is_number = given.type != argument::number::none && given.element_size <= 8;
    auto* data = static_cast<std::byte*>(const_cast<void*>(given.data));
    if (!parameter.is_pointer()) {
        if (given.passed != passing::value) throw BadInput("it takes a value");
        if (is_number && layout.fields.size() == 1 && layout.fields[0].scalar.size == layout.size) {
            number = converted(given, layout.fields[0].scalar);
            return {reinterpret_cast<std::byte*>(&number), layout.size};
        }
        return {data, given.element_size};
    }
    if (given.passed == passing::value || (given.passed == passing::local) != (parameter.space == ir::Space::Local))
        throw BadInput(parameter.space == ir::Space::Local ? "it takes a ki::local"
                                                           : "it takes a ki::buffer or ki::view");
    // A buffer of numbers may hold the components of vectors.
    const bool fits =
        is_number ? std::ranges::all_of(layout.fields,
                                        [&](const ir::Field& field) { return field.scalar == scalar_of(given); })
                  : given.element_size == layout.size;
    if (!fits) throw BadInput("the buffer has elements of another type");
    if (parameter.rank != 0 && given.extents.size() != parameter.rank)
        throw BadInput("the buffer has rank " + std::to_string(given.extents.size()));
    std::uint64_t size = given.element_size;
    for (const std::size_t extent : given.extents)
        if (__builtin_mul_overflow(size, extent, &size)) throw BadInput("the size is too large");
    return {data, size, given.extents, given.passed == passing::read_only_buffer, given.undefined};
}

} // namespace

std::shared_ptr<const bytecode> compile(const configured& backend, const std::string& path, const std::string* source,
                                        const compile_options& options) {
    return cpp::throwing<compile_error>([&] {
        ir::CompileRequest request =
            source != nullptr ? runtime::request_for(path, *source) : runtime::read_request(path);
        request.defines = options.defines;
        request.include_paths = options.include_paths;
        runtime::name_kernel(request, options.kernel);
        const auto compilation = std::make_shared<const ir::Compilation>(
            runtime::Compiler::installed(backend->settings.uses_cache).compile(request));
        return std::make_shared<const bytecode>(compilation, runtime::choose_kernel(*compilation, options.kernel),
                                                backend);
    });
}

bound_arguments::bound_arguments(const bytecode& compiled, const std::vector<argument>& arguments)
    : numbers(arguments.size()), all(arguments.size()) {
    const std::span<const ir::Parameter> declared = compiled.code.declared_parameters();
    if (arguments.size() == declared.size())
        all.insert(all.end(), compiled.hidden.begin() + std::ssize(declared), compiled.hidden.end());
    for (std::size_t i = 0; i < std::min(arguments.size(), declared.size()); ++i) {
        const ir::Parameter& parameter = declared[i];
        all[i] = with_context("the argument for '" + parameter.declaration + "': ",
                              [&] { return bind(parameter, arguments[i], numbers[i]); });
    }
}

std::size_t required_items(const bytecode& code) {
    const auto& size = code.code.required_group_size;
    return size[0] == 0 ? max_group_size : std::size_t{size[0]} * size[1] * size[2];
}

result run_bytecode(const launch& launch, const bytecode& code, const std::vector<argument>& arguments) {
    return cpp::throwing<std::invalid_argument>([&] {
        const ir::Range range = cpp::make_range(launch, code.code);
        const bound_arguments bound(code, arguments);
        result found;
        cpp::add_verdict(found, code.launcher.launch({range, bound.all}));
        return found;
    });
}

} // namespace ki::detail

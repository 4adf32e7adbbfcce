#include "ir/serialize.hpp"

#include "ir/verify.hpp"
#include "support/error.hpp"

#include <concepts>
#include <tuple>
#include <type_traits>

namespace ki::ir {
namespace {

constexpr std::string_view magic = "KIBC";
constexpr unsigned max_depth = 16;

template <class T, class Record>
concept Is = std::same_as<std::remove_const_t<T>, Record>;

// Each record's fields, stated once for reading and writing.
auto fields(Is<Scalar> auto& x) { return std::tie(x.kind, x.size, x.is_signless); }
auto fields(Is<Field> auto& x) { return std::tie(x.scalar, x.offset, x.count); }
auto fields(Is<Layout> auto& x) { return std::tie(x.size, x.fields); }
auto fields(Is<Parameter::Member> auto& x) { return std::tie(x.holder, x.offset); }
auto fields(Is<ProgramVariable::Relocation> auto& x) { return std::tie(x.offset, x.symbol, x.addend); }
auto fields(Is<ProgramVariable> auto& x) { return std::tie(x.symbol, x.size, x.contents, x.relocations); }
auto fields(Is<Parameter> auto& x) {
    return std::tie(x.name, x.declaration, x.space, x.layout, x.rank, x.kind, x.type_name, x.qualifiers, x.access,
                    x.image_shape, x.member, x.variable);
}
auto fields(Is<SourceFile> auto& x) { return std::tie(x.path, x.text, x.is_listing); }
auto fields(Is<Site> auto& x) { return std::tie(x.file, x.line, x.column, x.length, x.function, x.caller); }
auto fields(Is<Object> auto& x) {
    return std::tie(x.name, x.space, x.size, x.element_size, x.parameter, x.contents, x.declaration, x.is_image,
                    x.alignment);
}
auto fields(Is<Variable> auto& x) { return std::tie(x.name, x.declaration, x.is_scalar); }
auto fields(Is<IndexTerm> auto& x) { return std::tie(x.scale, x.is_signed, x.limit); }
auto fields(Is<Access> auto& x) {
    return std::tie(x.object, x.displacement, x.terms, x.component_size, x.components, x.alignment, x.is_volatile,
                    x.atomic, x.ordering.order, x.ordering.scope, x.ordering.on_failure, x.is_async);
}
auto fields(Is<Barrier> auto& x) {
    return std::tie(x.site, x.name, x.scope, x.arguments, x.loops, x.collective, x.type, x.combine, x.identity,
                    x.cluster, x.is_fence, x.is_arrival);
}
auto fields(Is<Print> auto& x) { return std::tie(x.format, x.components); }
auto fields(Is<Instruction> auto& x) { return std::tie(x.op, x.type, x.results, x.operands, x.detail, x.site); }
auto fields(Is<Edge> auto& x) { return std::tie(x.target, x.arguments); }
auto fields(Is<Terminator> auto& x) {
    return std::tie(x.kind, x.condition, x.edges, x.site, x.decides_barrier, x.rejoin);
}
auto fields(Is<Block> auto& x) { return std::tie(x.parameters, x.instructions, x.terminator); }
auto fields(Is<Preset> auto& x) { return std::tie(x.kind, x.value, x.bits, x.parameter, x.offset, x.size); }
auto fields(Is<SourceType::Member> auto& x) { return std::tie(x.name, x.type, x.bit_offset, x.bits); }
auto fields(Is<SourceType> auto& x) { return std::tie(x.kind, x.name, x.size, x.element, x.count, x.members); }
auto fields(Is<SourceScope> auto& x) { return std::tie(x.parent, x.caller); }
auto fields(Is<SourceVariable> auto& x) { return std::tie(x.name, x.type, x.scope, x.is_parameter); }
auto fields(Is<Note> auto& x) { return std::tie(x.kind, x.index, x.scalars, x.relation); }
auto fields(Is<DebugInfo> auto& x) { return std::tie(x.types, x.scopes, x.variables, x.notes); }
auto fields(Is<Kernel> auto& x) {
    return std::tie(x.name, x.symbol, x.parameters, x.required_group_size[0], x.required_group_size[1],
                    x.required_group_size[2], x.required_sub_group_size, x.group_size_limit, x.sync.exits_arrive,
                    x.sync.has_independent_lanes, x.sync.starts_groups_in_order, x.needs_one_thread, x.attributes,
                    x.equal_to, x.refusal, x.value_types, x.presets, x.blocks, x.objects, x.variables, x.accesses,
                    x.barriers, x.prints, x.sites, x.debug);
}
auto fields(Is<Program> auto& x) { return std::tie(x.files, x.kernels, x.blocks); }
auto fields(Is<Specialization> auto& x) { return std::tie(x.id, x.value); }
auto fields(Is<Compilation::Specializable> auto& x) { return std::tie(x.id, x.size); }
auto fields(Is<CompileRequest> auto& x) {
    return std::tie(x.path, x.source, x.standard, x.defines, x.include_paths, x.language, x.kernel, x.flags, x.headers,
                    x.linked, x.specializations, x.is_for_debugging);
}
auto fields(Is<Dependency> auto& x) { return std::tie(x.path, x.state, x.contents); }
auto fields(Is<Compilation> auto& x) {
    return std::tie(x.request, x.status, x.diagnostics, x.dependencies, x.program, x.specializable);
}
auto fields(Is<native::Request> auto& x) {
    return std::tie(x.kernel, x.access_flags, x.group_size, x.lanes, x.register_size, x.features, x.has_absent_items);
}
auto fields(Is<native::Image::Phase> auto& x) { return std::tie(x.entry, x.barrier); }
auto fields(Is<native::Image> auto& x) { return std::tie(x.bytes, x.phases, x.private_size, x.frame_size); }

template <class T>
concept Number = std::is_integral_v<T> || std::is_enum_v<T>;

struct Writer {
    std::string bytes{magic};

    template <class T> void put(const T& value) {
        if constexpr (Number<T>) {
            auto rest = static_cast<std::uint64_t>(value);
            for (; rest >= 0x80; rest >>= 7U) bytes += static_cast<char>(rest | 0x80U);
            bytes += static_cast<char>(rest);
        } else if constexpr (std::same_as<T, std::string>) {
            put(value.size());
            bytes += value;
        } else if constexpr (requires { value.begin(); }) {
            put(value.size());
            for (const auto& element : value) put(element);
        } else if constexpr (requires { value.has_value(); }) {
            put(value.has_value());
            if (value) put(*value);
        } else {
            std::apply([this](const auto&... field) { (this->put(field), ...); }, fields(value));
        }
    }
};

struct Reader {
    std::string_view rest;
    unsigned depth = 0;

    std::string_view take(std::uint64_t count) {
        if (count > rest.size()) throw BadInput("the bytecode is cut short");
        const std::string_view taken = rest.substr(0, count);
        rest.remove_prefix(count);
        return taken;
    }

    std::uint64_t number() {
        std::uint64_t value = 0;
        for (unsigned shift = 0; shift < 64; shift += 7) {
            const auto byte = static_cast<unsigned char>(take(1)[0]);
            value |= std::uint64_t{byte & 0x7fU} << shift;
            if (byte < 0x80) return value;
        }
        throw BadInput("the bytecode holds a malformed number");
    }

    template <class T> void get(T& value) {
        if constexpr (Number<T>) {
            value = static_cast<T>(number());
        } else if constexpr (std::same_as<T, std::string>) {
            value = take(number());
        } else if constexpr (requires { value.begin(); }) {
            // The count is not trusted with an allocation: the bytes run out first.
            if (++depth > max_depth) throw BadInput("the bytecode nests too deeply");
            for (std::uint64_t count = number(); count > 0; --count) get(value.emplace_back());
            --depth;
        } else if constexpr (requires { value.has_value(); }) {
            if (number() != 0) get(value.emplace(typename T::value_type{}));
        } else {
            std::apply([this](auto&... field) { (this->get(field), ...); }, fields(value));
        }
    }
};

template <class Record> std::string write(const Record& record) {
    Writer writer;
    writer.put(format_version);
    writer.put(record);
    return std::move(writer.bytes);
}

template <class Record> Record read(std::string_view bytes) {
    if (!bytes.starts_with(magic)) throw BadInput("this is not ki-emu bytecode");
    Reader reader{bytes.substr(magic.size())};
    if (const std::uint64_t version = reader.number(); version != format_version)
        throw BadInput("the bytecode has format version " + std::to_string(version) + ", and this ki-emu reads " +
                       std::to_string(format_version));
    Record record;
    reader.get(record);
    if (!reader.rest.empty()) throw BadInput("stray bytes follow the bytecode");
    return record;
}

} // namespace

std::string serialize(const CompileRequest& request) { return write(request); }
std::string serialize(const Compilation& compilation) { return write(compilation); }
std::string serialize(const native::Request& request) { return write(request); }
std::string serialize(const native::Image& image) { return write(image); }

CompileRequest read_request(std::string_view bytes) { return read<CompileRequest>(bytes); }
native::Request read_native_request(std::string_view bytes) { return read<native::Request>(bytes); }
native::Image read_image(std::string_view bytes) { return read<native::Image>(bytes); }

Compilation read_compilation(std::string_view bytes) {
    auto compilation = read<Compilation>(bytes);
    verify(compilation.program);
    return compilation;
}

} // namespace ki::ir

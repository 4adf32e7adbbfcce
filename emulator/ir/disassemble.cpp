#include "ir/disassemble.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>
#include <span>

namespace ki::ir {
namespace {

std::string constant_text(Type type, std::uint64_t bits) {
    const auto narrow = static_cast<std::uint32_t>(bits);
    switch (type) {
    case Type::Bool: return bits != 0 ? "true" : "false";
    case Type::I32: return fmt::format("{}", static_cast<std::int32_t>(narrow));
    case Type::I64: return fmt::format("{}", static_cast<std::int64_t>(bits));
    case Type::F32: return fmt::format("{}", std::bit_cast<float>(narrow));
    case Type::F64: return fmt::format("{}", std::bit_cast<double>(bits));
    }
    return {};
}

std::string quoted(std::string_view text) {
    std::string result = "\"";
    for (const char character : text) {
        if (character == '\n') result += "\\n";
        else if (character == '"' || character == '\\') result += {'\\', character};
        else if (static_cast<unsigned char>(character) < ' ') result += fmt::format("\\x{:02x}", int{character});
        else result += character;
    }
    return result + '"';
}

class Disassembler {
public:
    Disassembler(const Program& program, const Kernel& kernel)
        : m_program(program), m_kernel(kernel), m_names(kernel.value_types.size()) {
        for (const Preset& preset : kernel.presets) m_names[preset.value] = preset_text(preset);
        std::size_t next = 0;
        const auto number = [&](std::span<const ValueId> values) {
            for (const ValueId value : values)
                if (value != none) m_names[value] = fmt::format("%{}", next++);
        };
        for (const Block& block : kernel.blocks) {
            number(block.parameters);
            for (const Instruction& instruction : block.instructions) number(instruction.results);
        }
    }

    std::string run() {
        line(signature(m_kernel));
        if (!m_kernel.refusal.empty()) line("  cannot run: " + m_kernel.refusal);
        for (const Object& object : m_kernel.objects)
            if (object.parameter == none)
                line(fmt::format("  {} {}: {} bytes", name(object.space), object.name, object.size),
                     object.declaration);
        for (BlockId id = 0; id < m_kernel.blocks.size(); ++id) {
            const Block& block = m_kernel.blocks[id];
            line(label(id, block.parameters) + ":");
            for (const Instruction& instruction : block.instructions) line("  " + text(instruction), instruction.site);
            line("  " + text(block.terminator), block.terminator.site);
        }
        return std::move(m_text);
    }

private:
    void line(const std::string& text, SiteId id = none) {
        if (id == none) {
            m_text += text + "\n";
            return;
        }
        const Site& site = m_kernel.sites[id];
        const std::string file = site.file == 0 ? "" : m_program.files[site.file].path + ":";
        m_text += fmt::format("{:<56} ; {}{}:{}\n", text, file, site.line, site.column);
    }

    std::string preset_text(const Preset& preset) const {
        if (preset.kind == Preset::Kind::Unwritten)
            return "unwritten(" + m_kernel.variables[preset.parameter].name + ")";
        if (preset.kind == Preset::Kind::Constant)
            return constant_text(m_kernel.value_types[preset.value], preset.bits);
        if (preset.kind == Preset::Kind::Extent)
            return fmt::format("${}.extent{}", m_kernel.parameters[preset.parameter].name, preset.offset);
        return "$" + m_kernel.parameters[preset.parameter].name +
               (preset.offset == 0 ? "" : fmt::format("@{}", preset.offset));
    }

    std::string list(std::span<const ValueId> values) const {
        std::vector<std::string> names;
        for (const ValueId value : values) names.push_back(value == none ? "_" : m_names[value]);
        return fmt::format("{}", fmt::join(names, ", "));
    }

    std::string label(BlockId block, std::span<const ValueId> values) const {
        return values.empty() ? fmt::format("b{}", block) : fmt::format("b{}({})", block, list(values));
    }

    std::string access_text(const Instruction& instruction) const {
        const Access& access = m_kernel.accesses[instruction.detail];
        std::vector<std::string> sum;
        for (std::size_t i = 0; i < access.terms.size(); ++i)
            sum.push_back(fmt::format(
                "{}{}{}*{}", m_names[instruction.operands[i]], access.terms[i].is_signed ? "" : "u",
                access.terms[i].limit == 0 ? "" : fmt::format("<{}", access.terms[i].limit), access.terms[i].scale));
        if (access.displacement != 0 || sum.empty()) sum.push_back(std::to_string(access.displacement));
        std::string result(name(instruction.op));
        if (instruction.op == Op::Atomic)
            result += fmt::format("_{}.{}.{}", atomic_names[std::size_t(access.atomic)], name(access.ordering.order),
                                  name(access.ordering.scope));
        if (access.is_async) result += ".async";
        result +=
            fmt::format(".{}{} {}[{}]", is_float(instruction.type) ? 'f' : 'i', access.component_size * 8,
                        access.object == none ? "*" : m_kernel.objects[access.object].name, fmt::join(sum, " + "));
        const auto values = std::span(instruction.operands).subspan(access.terms.size());
        return values.empty() ? result : result + ", " + list(values);
    }

    std::string operation_text(const Instruction& instruction) const {
        if (is_access(instruction.op)) return access_text(instruction);
        const std::string operands = list(instruction.operands);
        if (is_pure(instruction.op))
            return fmt::format("{}.{} {}", name(instruction.op), name(instruction.type), operands);
        if (instruction.op == Op::Query)
            return fmt::format("query {}.{}", query_names[std::size_t(query_of(instruction.detail))],
                               dimension_of(instruction.detail));
        if (instruction.op == Op::Barrier) {
            const Barrier& barrier = m_kernel.barriers[instruction.detail];
            const bool combines =
                barrier.collective >= Collective::Reduce && barrier.collective <= Collective::ExclusiveScan;
            return fmt::format("{}.{}{}{}{} {}", collective_names[std::size_t(barrier.collective)],
                               scope_names[std::size_t(barrier.scope)], combines ? "." : "",
                               combines ? name(barrier.combine) : "",
                               barrier.cluster == 0 ? "" : fmt::format(".cluster_{}", barrier.cluster), operands);
        }
        if (instruction.op == Op::Fence) {
            const Ordering ordering = fence_ordering(instruction.detail);
            return fmt::format("fence.{}.{} {}", name(ordering.order), name(ordering.scope), operands);
        }
        if (instruction.op == Op::Declare) return "declare " + m_kernel.objects[instruction.detail].name;
        if (instruction.op == Op::Print)
            return fmt::format("print {}{}{}", quoted(m_kernel.prints[instruction.detail].format),
                               operands.empty() ? "" : ", ", operands);
        return fmt::format("{} {}", name(instruction.op), operands);
    }

    std::string text(const Instruction& instruction) const {
        return (instruction.results.empty() ? "" : list(instruction.results) + " = ") + operation_text(instruction);
    }

    std::string text(const Terminator& terminator) const {
        constexpr std::array names{"end", "return", "unreachable", "jump", "branch", "case"};
        std::vector<std::string> parts;
        if (terminator.is_conditional()) parts.push_back(m_names[terminator.condition]);
        for (const Edge& edge : terminator.edges) parts.push_back(label(edge.target, edge.arguments));
        return fmt::format("{}{}{}", names[std::size_t(terminator.kind)], parts.empty() ? "" : " ",
                           fmt::join(parts, ", "));
    }

    const Program& m_program;
    const Kernel& m_kernel;
    std::vector<std::string> m_names;
    std::string m_text;
};

} // namespace

std::string disassemble(const Program& program, const Kernel& kernel) { return Disassembler(program, kernel).run(); }

} // namespace ki::ir

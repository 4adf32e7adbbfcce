#include "compiler/modules/spirv_binary.hpp"

#include "ir/features.hpp"
#include "support/error.hpp"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <spirv-tools/libspirv.hpp>
#include <spirv/unified1/OpenCL.std.h>

#include <cstring>
#include <set>

namespace ki::compiler::spirv {
namespace {

constexpr std::size_t header_words = 5;
constexpr spv_target_env environment = SPV_ENV_UNIVERSAL_1_6;
static_assert(ir::newest_spirv == 6);

[[noreturn]] void reject(std::string_view why) { throw BadInput(fmt::format("the SPIR-V module is damaged: {}", why)); }

void check_version(unsigned major, unsigned minor) {
    if (major == 0) reject("its version is zero");
    if (major > 1 || minor > ir::newest_spirv)
        throw Unsupported(
            fmt::format("the module is SPIR-V {}.{}, and ki-emu reads 1.0 to 1.{}", major, minor, ir::newest_spirv));
}

/// The version is that of the comment which spirv-dis writes, and at least 1.4.
std::vector<std::uint32_t> assemble(std::string text) {
    // The assembler's comments end only at a line feed.
    for (std::size_t i = 0; i < text.size(); ++i)
        if (text[i] == '\r' && text[i + 1] != '\n') text[i] = '\n';
    unsigned minor = 0;
    if (llvm::StringRef version = llvm::StringRef(text).split("; Version: 1.").second;
        !version.consumeInteger(10, minor))
        check_version(1, minor);
    spvtools::SpirvTools tools(environment);
    std::string problem;
    tools.SetMessageConsumer([&](spv_message_level_t, const char*, const spv_position_t& at, const char* message) {
        problem = fmt::format("line {}, column {}: {}", at.line + 1, at.column + 1, message);
    });
    std::vector<std::uint32_t> words;
    if (!tools.Assemble(text, &words, SPV_TEXT_TO_BINARY_OPTION_PRESERVE_NUMERIC_IDS)) throw BadInput(problem);
    words[1] = (1U << 16U) | (std::max(minor, 4U) << 8U);
    return words;
}

std::vector<std::uint32_t> words_in(const std::string& bytes) {
    std::vector<std::uint32_t> words(bytes.size() / sizeof(std::uint32_t));
    if (!words.empty()) std::memcpy(words.data(), bytes.data(), std::span(words).size_bytes());
    if (!words.empty() && words[0] == llvm::byteswap(spv::MagicNumber))
        for (std::uint32_t& word : words) word = llvm::byteswap(word);
    if (words.empty() || words[0] != spv::MagicNumber)
        throw BadInput("this is no SPIR-V module: it does not start with the magic number");
    if (words.size() <= header_words || bytes.size() % sizeof(std::uint32_t) != 0) reject("it is cut short");
    check_version((words[1] >> 16U) & 0xffU, (words[1] >> 8U) & 0xffU);
    return words;
}

void check_flavour(const Instruction& instruction) {
    const bool is_shader = (instruction.op == spv::OpEntryPoint && instruction[0] != spv::ExecutionModelKernel) ||
                           (instruction.op == spv::OpMemoryModel && instruction[1] != spv::MemoryModelOpenCL);
    if (is_shader)
        throw Unsupported("the module is a graphics or compute shader, and ki-emu runs only SPIR-V for OpenCL kernels");
    if (instruction.op == spv::OpMemoryModel && instruction[0] != spv::AddressingModelPhysical64)
        throw Unsupported("the module does not have 64-bit pointers, as ki-emu's device does; compile it for spirv64");
}

struct Statement {
    llvm::StringRef result_name;
    llvm::StringRef text; ///< From its opcode to the end of its last word.
    std::uint32_t line = 0;
    std::uint32_t column = 0;
};

/// The length of the word, string or comment that starts a text.
std::size_t token_length(llvm::StringRef text) {
    if (text[0] == ';') return std::min(text.find_first_of("\r\n"), text.size());
    if (text[0] != '"') return std::clamp<std::size_t>(text.find_first_of(" \t\r\n;"), 1, text.size());
    std::size_t end = 1;
    while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
    return std::min(end + 1, text.size());
}

std::vector<Statement> statements_in(llvm::StringRef text) {
    std::vector<Statement> found;
    std::array<llvm::StringRef, 2> before;
    std::uint32_t line = 1;
    for (const char* start_of_line = text.data(); !text.empty();) {
        const llvm::StringRef token = text.take_front(token_length(text));
        text = text.drop_front(token.size());
        if (token.size() > 2 && token.starts_with("Op") && token[2] >= 'A' && token[2] <= 'Z')
            found.push_back({before[1] == "=" ? before[0] : "", token, line,
                             static_cast<std::uint32_t>(token.data() - start_of_line + 1)});
        else if (!found.empty() && found.back().line == line && token != "\n")
            found.back().text = {found.back().text.data(),
                                 static_cast<std::size_t>(token.end() - found.back().text.data())};
        if (token[0] > ' ' && token[0] != ';') before = {before[1], token};
        line += token.count('\n');
        if (token.contains('\n')) start_of_line = token.data() + token.rfind('\n') + 1;
    }
    return found;
}

/// Fills in the next instruction that is not for debugging.
spv_result_t take_operands(void* cursor, const spv_parsed_instruction_t* parsed) {
    Instruction*& next = *static_cast<Instruction**>(cursor);
    while (next->is_debug) ++next;
    Instruction& instruction = *next++;
    instruction.type = parsed->type_id;
    instruction.result = parsed->result_id;
    instruction.operands.clear();
    for (const spv_parsed_operand_t& operand :
         std::span(parsed->operands, parsed->num_operands)
             .subspan((parsed->type_id != 0 ? 1 : 0) + (parsed->result_id != 0 ? 1 : 0))) {
        llvm::append_range(instruction.operands, llvm::ArrayRef(parsed->words + operand.offset, operand.num_words));
        instruction.is_id.resize(instruction.operands.size(), operand.type == SPV_OPERAND_TYPE_ID ||
                                                                  operand.type == SPV_OPERAND_TYPE_SCOPE_ID ||
                                                                  operand.type == SPV_OPERAND_TYPE_MEMORY_SEMANTICS_ID);
    }
    return SPV_SUCCESS;
}

/// `body` is a function's blocks. Each goes after one that leads to it, and thus after those that dominate it.
void order_body(std::span<Instruction> body) {
    std::vector<std::span<Instruction>> blocks;
    std::map<Id, std::size_t> by_label;
    for (Instruction& instruction : body) {
        if (instruction.op == spv::OpLabel) by_label[instruction.result] = blocks.size();
        if (instruction.op == spv::OpLabel) blocks.emplace_back(&instruction, 0);
        blocks.back() = {blocks.back().data(), blocks.back().size() + 1};
    }
    std::vector<Instruction> ordered;
    std::vector<bool> is_reached(blocks.size());
    for (std::size_t root = 0; root < blocks.size(); ++root) {
        if (is_reached[root]) continue;
        is_reached[root] = true;
        for (std::set<std::size_t> ready{root}; !ready.empty();) {
            for (Instruction& instruction : blocks[ready.extract(ready.begin()).value()]) {
                for (std::size_t i = 0;
                     instruction.op >= spv::OpBranch && instruction.op <= spv::OpSwitch && i < instruction.is_id.size();
                     ++i) {
                    const auto target = by_label.find(instruction.is_id[i] ? instruction[i] : 0);
                    if (target == by_label.end() || is_reached[target->second]) continue;
                    is_reached[target->second] = true;
                    ready.insert(target->second);
                }
                ordered.push_back(std::move(instruction));
            }
        }
    }
    std::ranges::move(ordered, body.begin());
}

/// The Khronos translator keeps the order that LLVM's optimiser left, which SPIR-V does not allow and drivers accept.
void order_blocks(std::span<Instruction> instructions) {
    for (auto first = instructions.begin(); first != instructions.end();) {
        first = std::ranges::find(first, instructions.end(), spv::OpLabel, &Instruction::op);
        const auto end = std::ranges::find(first, instructions.end(), spv::OpFunctionEnd, &Instruction::op);
        order_body({std::exchange(first, end), end});
    }
}

} // namespace

std::string name(spv::Op op) { return spvOpcodeString(op); }

std::uint32_t Instruction::operator[](std::size_t index) const {
    if (index >= operands.size()) reject(fmt::format("Op{} has too few operands", name(op)));
    return operands[index];
}

llvm::ArrayRef<std::uint32_t> Instruction::from(std::size_t first) const {
    return llvm::ArrayRef(operands).drop_front(std::min(first, operands.size()));
}

std::string Instruction::string_at(std::size_t first) const {
    const llvm::ArrayRef<std::uint32_t> rest = from(first);
    return llvm::StringRef(reinterpret_cast<const char*>(rest.data()), rest.size() * sizeof(std::uint32_t))
        .split('\0')
        .first.str();
}

Binary::Binary(const ir::CompileRequest& request) {
    const std::vector<std::uint32_t> all =
        request.language == ir::Language::SpirvAssembly ? assemble(request.source) : words_in(request.source);
    constexpr std::uint32_t llvm_back_end = 43;
    m_guesses_pointees = all[2] >> 16U == llvm_back_end;
    const std::vector<std::uint32_t> words = split(all);

    spvtools::Context context(environment);
    spvtools::SpirvTools tools(environment);
    std::string problem;
    const auto note = [&](spv_message_level_t level, const char*, const spv_position_t&, const char* message) {
        if (level <= SPV_MSG_ERROR) problem = llvm::StringRef(message).rtrim();
    };
    context.SetMessageConsumer(note);
    tools.SetMessageConsumer(note);
    Instruction* next = m_instructions.data();
    if (spvBinaryParse(context.CContext(), static_cast<void*>(&next), words.data(), words.size(), nullptr,
                       take_operands, nullptr) != SPV_SUCCESS ||
        !tools.Disassemble(words, &m_disassembly, SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES))
        throw BadInput("the SPIR-V module is damaged, or has an extension that ki-emu does not know: " + problem);
    list(request.language == ir::Language::SpirvAssembly ? llvm::StringRef(request.source) : "");
    order_blocks(m_instructions);
    index();
    if (!tools.Validate(as_validated(llvm::ArrayRef(words).take_front(header_words))))
        throw BadInput("the SPIR-V module is not valid: " + problem);
}

/// Hides what producers write and drivers accept, although SPIRV-Tools, or its version in Debian 12, does not. From
/// LLVM's back end: a null integer as the index of a member, and an array as the format of printf. From the Khronos
/// translator, in SPIR-V 1.4: a weak compare-exchange, and constants that an entry point does not list.
std::vector<std::uint32_t> Binary::as_validated(llvm::ArrayRef<std::uint32_t> header) const {
    std::vector<std::uint32_t> words = header;
    std::vector<Id> globals;
    for (const Instruction& any : m_instructions)
        if (any.op == spv::OpVariable && any[0] != spv::StorageClassFunction) globals.push_back(any.result);
    constexpr std::uint32_t version_1_4 = 0x10400;
    constexpr std::size_t max_listed = 60000;
    for (Instruction copy : m_instructions) {
        if (copy.is_debug) continue;
        if (const Instruction* type = find(copy.type);
            copy.op == spv::OpConstantNull && type && type->op == spv::OpTypeInt) {
            copy.op = spv::OpConstant;
            copy.operands.resize((*type)[0] > 32 ? 2 : 1);
        }
        if (copy.op == spv::OpExtInst && copy[1] == OpenCLLIB::Printf) {
            copy.op = spv::OpUndef;
            copy.operands.clear();
        }
        if (copy.op == spv::OpAtomicCompareExchangeWeak) copy.op = spv::OpAtomicCompareExchange;
        if (copy.op == spv::OpEntryPoint && header[1] >= version_1_4 && globals.size() < max_listed) {
            copy.operands.resize(3 + (copy.string_at(2).size() / sizeof(std::uint32_t)));
            llvm::append_range(copy.operands, globals);
        }
        for (const Id id : {copy.result, copy.type})
            if (id != 0) copy.operands.insert(copy.operands.begin(), id);
        words.push_back((static_cast<std::uint32_t>(copy.operands.size() + 1) << spv::WordCountShift) | copy.op);
        llvm::append_range(words, copy.operands);
    }
    return words;
}

/// Returns the module without its debug information.
std::vector<std::uint32_t> Binary::split(llvm::ArrayRef<std::uint32_t> words) {
    std::vector<std::uint32_t> kept(words.begin(), words.begin() + header_words);
    std::set<Id> debug_sets;

    for (words = words.drop_front(header_words); !words.empty();) {
        const std::uint32_t count = words[0] >> spv::WordCountShift;
        if (count == 0) reject("an instruction has no length");
        if (count > words.size()) reject("it is cut short");
        Instruction& next = m_instructions.emplace_back(Instruction{
            .op = static_cast<spv::Op>(words[0] & spv::OpCodeMask), .operands = words.slice(1, count - 1).vec()});
        const llvm::ArrayRef<std::uint32_t> own = std::exchange(words, words.drop_front(count)).take_front(count);
        check_flavour(next);
        if (next.op == spv::OpExtInstImport)
            if (const std::string set = next.string_at(1);
                set.starts_with("NonSemantic.") || set.find("DebugInfo") != std::string::npos || set == "SPIRV.debug")
                debug_sets.insert(next[0]);
        const bool is_description = next.op == spv::OpExtInst && debug_sets.contains(next[2]);
        const bool is_import = next.op == spv::OpExtInstImport && debug_sets.contains(next[0]);
        next.is_debug = is_description || is_import || next.op == spv::OpLine || next.op == spv::OpNoLine;
        if (is_description || is_import) {
            next.result = next[is_import ? 0 : 1];
            next.operands = next.from(is_import ? 1 : 2).vec();
        }
        if (!next.is_debug) llvm::append_range(kept, own);
    }
    return kept;
}

void Binary::list(llvm::StringRef assembly) {
    const std::vector<Statement> own = statements_in(m_disassembly);
    const std::vector<Statement> given = statements_in(assembly);
    const bool is_given = given.size() == m_instructions.size();
    m_listing = is_given ? assembly : m_disassembly;
    std::size_t next = 0;
    for (const auto [number, instruction] : llvm::enumerate(m_instructions)) {
        if (instruction.is_debug) continue;
        const Statement& listed = is_given ? given[number] : own.at(next);
        instruction.text = own.at(next++).text;
        std::tie(instruction.line, instruction.column, instruction.result_name) =
            std::tie(listed.line, listed.column, listed.result_name);
    }
}

void Binary::index() {
    for (const Instruction& instruction : m_instructions) {
        if (instruction.result != 0 && !m_definitions.emplace(instruction.result, &instruction).second)
            reject(fmt::format("%{} is defined twice", instruction.result));
        if (instruction.op == spv::OpName) m_names[instruction[0]] = instruction.string_at(1);
        if (instruction.op == spv::OpEntryPoint) m_names.try_emplace(instruction[1], instruction.string_at(2));
        if (instruction.op == spv::OpDecorate) m_decorations.emplace(instruction[0], &instruction);
        if (instruction.op != spv::OpGroupDecorate) continue;
        const auto [first, end] = m_decorations.equal_range(instruction[0]);
        for (const auto& [group, shared] : std::vector(first, end))
            for (const Id target : instruction.from(1)) m_decorations.emplace(target, shared);
    }
}

const Instruction* Binary::find(Id id) const {
    const auto found = m_definitions.find(id);
    return found == m_definitions.end() ? nullptr : found->second;
}

const Instruction& Binary::definition(Id id) const {
    const Instruction* found = find(id);
    if (!found) reject(fmt::format("%{} is not defined", id));
    return *found;
}

std::string Binary::name_of(Id id) const {
    const auto found = m_names.find(id);
    return found == m_names.end() ? "" : found->second;
}

const Instruction* Binary::decoration(Id id, spv::Decoration which, std::optional<std::uint32_t> value) const {
    for (const auto& [target, entry] : llvm::make_range(m_decorations.equal_range(id)))
        if ((*entry)[1] == which && (!value || (*entry)[2] == *value)) return entry;
    return nullptr;
}

} // namespace ki::compiler::spirv

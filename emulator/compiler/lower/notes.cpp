#include "compiler/lower/notes.hpp"

#include "compiler/passes/passes.hpp"
#include "support/text.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/GlobalVariable.h>

namespace ki::compiler {
namespace {

using namespace llvm;
using Kind = ir::Note::Kind;
using TypeKind = ir::SourceType::Kind;

/// The low three bits of a float's predicate stand for equal, greater and less.
std::string relation_of(const CmpInst& compare) {
    if (compare.isFPPredicate())
        return std::array{"", "==", ">", ">=", "<", "<=", "!=", ""}.at(compare.getPredicate() & 7U);
    const CmpInst::Predicate predicate = cast<ICmpInst>(compare).getUnsignedPredicate();
    return std::array{"==", "!=", ">", ">=", "<", "<="}.at(predicate - CmpInst::ICMP_EQ);
}

/// The bytecode has no value for the address of a function or a host's variable, nor for a very wide integer.
bool has_numbers(const Value& value) {
    if (const auto* global = dyn_cast<GlobalVariable>(getUnderlyingObject(&value));
        global && global->getAddressSpace() != local_space && !(global->isConstant() && global->hasInitializer()))
        return false;
    const Type* type = value.getType()->getScalarType();
    return !isa<Function>(value.stripPointerCasts()) && type->getPrimitiveSizeInBits() <= 64 &&
           (type->isIntOrPtrTy() || type->isIEEELikeFPTy());
}

} // namespace

Notes::Notes(const SourceIndex& index, Sites& sites, Builder& builder, Values& values)
    : m_index(index), m_sites(sites), m_builder(builder), m_values(values), m_debug(builder.kernel().debug),
      m_types(m_debug.types) {
    m_debug.scopes.emplace_back();
    for (const ir::SourceFile& file : index.files()) m_texts.push_back(support::lines_of(file.text));
}

void Notes::enter(const BasicBlock& block) {
    m_has_line = false;
    for (const BasicBlock* before : predecessors(&block))
        if (m_lines.contains(before)) m_lines.try_emplace(&block, m_lines[before]);
    m_lines.try_emplace(&block);
}

void Notes::precede(const Instruction& instruction) {
    const auto* variable = cast_or_null<DIVariable>(instruction.getMetadata(note_marker));
    if (!variable && is_statement(instruction)) note_lines(instruction);
    if (variable) note_home(instruction, *variable);
    else if (is_note(instruction)) note_write(instruction);
    else if (const auto* branch = dyn_cast<BranchInst>(&instruction); branch && branch->isConditional())
        note_compare(*branch);
}

void Notes::add(ir::Note note, std::vector<ir::ValueId> operands, ir::SiteId site) {
    const ir::SiteId own = m_builder.site();
    m_builder.set_site(site);
    m_builder.effect(ir::Op::Note, ir::Type::I32, std::move(operands), m_debug.notes.size());
    m_builder.set_site(own);
    m_debug.notes.push_back(std::move(note));
}

const DILocation* Notes::in_user_code(const DILocation* location) const {
    while (location && !m_index.find(location)) location = location->getInlinedAt();
    return location;
}

std::uint32_t Notes::scope_of(const DILocalScope& scope, const DILocation* call) {
    if (const auto known = m_scopes.find({&scope, call}); known != m_scopes.end()) return known->second;
    const DILocation* caller = in_user_code(call);
    const auto* block = dyn_cast<DILexicalBlockBase>(&scope);
    const ir::SourceScope entry{block ? scope_of(*block->getScope(), call) : 0,
                                caller ? scope_of(*caller->getScope(), caller->getInlinedAt()) : 0};
    m_debug.scopes.push_back(entry);
    return m_scopes[{&scope, call}] = static_cast<std::uint32_t>(m_debug.scopes.size() - 1);
}

/// Most jumps are only the end of a block or loop, where nobody wants to stop.
bool Notes::is_statement(const Instruction& instruction) {
    const auto* branch = dyn_cast<BranchInst>(&instruction);
    if (!branch || branch->isConditional()) return !isa<PHINode, AllocaInst>(instruction);
    const SourceIndex::Entry* entry = m_index.find(instruction.getDebugLoc());
    if (!entry || entry->line - 1 >= m_texts[entry->file].size()) return false;
    const StringRef text = StringRef(m_texts[entry->file][entry->line - 1]).substr(entry->column - 1);
    return is_contained({"break", "continue", "goto", "return"}, text.take_while(isAlpha));
}

/// A call may have no instruction of its own, so its line is noted with the first of the function that it calls.
void Notes::note_lines(const Instruction& instruction) {
    std::vector<const DILocation*> chain;
    for (const DILocation* at = in_user_code(instruction.getDebugLoc()); at; at = in_user_code(at->getInlinedAt()))
        chain.insert(chain.begin(), at);
    std::vector<Line>& lines = m_lines[instruction.getParent()];
    for (std::size_t depth = 0; depth < chain.size(); ++depth) {
        const DILocation& at = *chain[depth];
        const Line line{at.getLine(), scope_of(*at.getScope(), at.getInlinedAt())};
        const bool is_last = depth + 1 == chain.size();
        if (depth < lines.size() && lines[depth] == line && (!is_last || (m_has_line && lines.size() == chain.size())))
            continue;
        lines.resize(depth);
        lines.push_back(line);
        add({Kind::Line, line.second}, {}, m_sites.of(&at));
        m_has_line = true;
    }
}

void Notes::note_home(const Instruction& note, const DIVariable& variable) {
    if (!has_numbers(*note.getOperand(0))) return;
    const auto* local = dyn_cast<DILocalVariable>(&variable);
    const std::uint32_t scope = local ? scope_of(*local->getScope(), note.getDebugLoc().getInlinedAt()) : 0;
    const unsigned position = local ? local->getArg() : 0;
    auto id = static_cast<std::uint32_t>(m_debug.variables.size());
    // Parameters are listed in their own order, which is not that of their notes.
    if (const DISubroutineType* type = position != 0 ? local->getScope()->getSubprogram()->getType() : nullptr;
        type && position < type->getTypeArray().size()) {
        const auto [first, is_new] = m_first_parameters.try_emplace(scope, id);
        if (is_new) m_debug.variables.resize(id + type->getTypeArray().size());
        id = first->second + position;
    } else {
        m_debug.variables.emplace_back();
    }
    m_debug.variables[id] = {variable.getName().str(), m_types.of(variable.getType()), scope, position != 0};
    add({Kind::Home, id}, {m_values.numbers(*note.getOperand(0))[0].id}, ir::none);
}

void Notes::note_write(const Instruction& note) {
    if (!has_numbers(*note.getOperand(1))) return;
    const Numbers scalars = m_values.numbers(*note.getOperand(1));
    std::vector<ir::ValueId> operands{m_values.numbers(*note.getOperand(0))[0].id};
    for (const Number scalar : scalars) operands.push_back(scalar.id);
    add({Kind::Write, scalars[0].type.bytes(), static_cast<std::uint32_t>(scalars.size())}, std::move(operands),
        m_builder.site());
}

void Notes::note_compare(const BranchInst& branch) {
    const Value* condition = branch.getCondition();
    const bool is_case = branch.hasMetadata(case_marker);
    while (is_case && isa<BinaryOperator>(condition)) condition = cast<User>(condition)->getOperand(0);
    const auto* compare = dyn_cast<CmpInst>(condition);
    if (!compare || relation_of(*compare).empty() || !has_numbers(*compare->getOperand(0)) ||
        !has_numbers(*compare->getOperand(1))) {
        add({Kind::Compare}, {}, m_builder.site());
        return;
    }
    const Number left = m_values.numbers(*compare->getOperand(0))[0];
    TypeKind kind = compare->isUnsigned() ? TypeKind::Unsigned : TypeKind::Signed;
    if (left.type.is_float()) kind = TypeKind::Float;
    if (compare->getOperand(0)->getType()->isPointerTy()) kind = TypeKind::Pointer;
    add({Kind::Compare, m_types.scalar(kind, PowerOf2Ceil(left.type.bytes())), 0, relation_of(*compare)},
        {left.id, m_values.numbers(*compare->getOperand(1))[0].id}, m_builder.site());
}

} // namespace ki::compiler

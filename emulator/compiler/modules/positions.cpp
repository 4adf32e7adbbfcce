#include "compiler/modules/positions.hpp"

#include "compiler/versions/llvm.hpp"

#include <llvm/IR/Module.h>

namespace ki::compiler {

using namespace llvm;

Positions::Positions(Module& module)
    : m_builder(module), m_no_file(m_builder.createFile("<module>", "")),
      m_unit(m_builder.createCompileUnit(dwarf::DW_LANG_OpenCL, m_no_file, "", false, "", 0)) {}

DIFile* Positions::file(StringRef path, StringRef md5) {
    constexpr std::size_t md5_digits = 32;
    if (md5.size() != md5_digits) return m_builder.createFile(path, "");
    return m_builder.createFile(path, "", DIFile::ChecksumInfo(DIFile::CSK_MD5, md5));
}

void Positions::enter(Function& function, StringRef name) {
    m_function = m_builder.createFunction(m_unit, name, "", m_no_file, 0,
                                          m_builder.createSubroutineType(m_builder.getOrCreateTypeArray({})), 0,
                                          DINode::FlagZero, DISubprogram::SPFlagDefinition);
    function.setSubprogram(m_function);
}

DILocation* Positions::at(const Position& position) {
    DIScope* scope = m_function;
    if (position.file) scope = m_builder.createLexicalBlockFile(m_function, position.file);
    return DILocation::get(m_function->getContext(), position.line, position.column, scope);
}

void Positions::declare(AllocaInst& variable, StringRef name, const Position& position, Instruction& start,
                        unsigned argument) {
    DILocalVariable* description =
        argument == 0
            ? m_builder.createAutoVariable(m_function, name, position.file, position.line, nullptr)
            : m_builder.createParameterVariable(m_function, name, argument, position.file, position.line, nullptr);
    m_builder.insertDeclare(&variable, description, m_builder.createExpression(), at(position), before(start));
}

void Positions::declare(GlobalVariable& variable, StringRef name, const Position& position) {
    variable.addDebugInfo(m_builder.createGlobalVariableExpression(m_unit, name, "", position.file, position.line,
                                                                   m_builder.createUnspecifiedType("any"), true));
}

} // namespace ki::compiler

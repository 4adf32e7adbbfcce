// Turns the types of debug information into those of ir/debug_info.hpp.
#pragma once

#include "ir/debug_info.hpp"

#include <llvm/IR/DebugInfoMetadata.h>

#include <map>

namespace ki::compiler {

class SourceTypes {
public:
    explicit SourceTypes(std::vector<ir::SourceType>& types) : m_types(types) { m_types = {{.name = "void"}}; }

    std::uint32_t of(const llvm::DIType* type);
    /// One that has no name in the source.
    std::uint32_t scalar(ir::SourceType::Kind kind, std::uint64_t size);

private:
    std::uint32_t add(ir::SourceType type);
    ir::SourceType describe(const llvm::DIType& type);
    ir::SourceType describe_array(const llvm::DICompositeType& array);
    std::vector<ir::SourceType::Member> members_of(const llvm::DICompositeType& record);

    std::vector<ir::SourceType>& m_types;
    std::map<const llvm::DIType*, std::uint32_t> m_described;
    std::map<std::pair<ir::SourceType::Kind, std::uint64_t>, std::uint32_t> m_scalars;
};

} // namespace ki::compiler

// Turns debug locations into the sites of a kernel.
#pragma once

#include "compiler/clang/source_index.hpp"

#include <llvm/IR/DebugInfoMetadata.h>

#include <map>

namespace ki::compiler {

class Sites {
public:
    Sites(const SourceIndex& index, ir::Kernel& kernel) : m_index(index), m_kernel(kernel) {}

    /// Code from a system header counts as the user's call that led to it.
    ir::SiteId of(const llvm::DILocation* location) {
        if (location == nullptr) return ir::none;
        if (const auto known = m_by_location.find(location); known != m_by_location.end()) return known->second;
        const ir::SiteId caller = of(location->getInlinedAt());
        const SourceIndex::Entry* entry = m_index.find(location);
        return m_by_location[location] =
                   entry ? add(*entry, location->getScope()->getSubprogram()->getName().split('<').first, caller)
                         : caller;
    }

    ir::SiteId of(const llvm::DIVariable& variable) {
        const SourceIndex::Entry* entry =
            m_index.find_variable(variable.getFilename(), variable.getLine(), variable.getName());
        return entry ? add(*entry, "", ir::none) : ir::none;
    }

    ir::SiteId of(const SourceIndex::Entry& entry) { return add(entry, "", ir::none); }

    std::string variable_initialized_at(ir::SiteId id, const std::string& otherwise) const {
        for (const auto& [key, site] : m_by_entry)
            if (site == id && !key.first->initializes.empty()) return key.first->initializes;
        return otherwise;
    }

    /// "file:line:column: ", to start a message with.
    std::string prefix(ir::SiteId id) const {
        if (id == ir::none) return "";
        const ir::Site& site = m_kernel.sites[id];
        return m_index.files()[site.file].path + ":" + std::to_string(site.line) + ":" + std::to_string(site.column) +
               ": ";
    }

private:
    ir::SiteId add(const SourceIndex::Entry& entry, llvm::StringRef function, ir::SiteId caller) {
        const auto [known, is_new] = m_by_entry.try_emplace({&entry, caller}, m_kernel.sites.size());
        if (is_new)
            m_kernel.sites.push_back({entry.file, entry.line, entry.column, entry.length, function.str(), caller});
        return known->second;
    }

    const SourceIndex& m_index;
    ir::Kernel& m_kernel;
    std::map<const llvm::DILocation*, ir::SiteId> m_by_location;
    std::map<std::pair<const SourceIndex::Entry*, ir::SiteId>, ir::SiteId> m_by_entry;
};

} // namespace ki::compiler

// The objects of a kernel, and which of them each pointer points into.
#pragma once

#include "compiler/lower/pointer.hpp"
#include "compiler/lower/sites.hpp"

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/IR/Function.h>

namespace ki::compiler {

class Objects {
public:
    Objects(llvm::Function& function, Builder& builder, Sites& sites);

    /// The variable or argument that `pointer` comes from on every path; null if only the run can tell.
    const llvm::Value* origin(const llvm::Value& pointer) const;

    /// The start of a variable, or of what an argument points to. Its object is made on first use.
    Pointer start_of(const llvm::Value& origin);

private:
    void trace_origins(llvm::Function& function);
    ir::Object describe(const llvm::Value& origin);
    std::uint64_t constant_address(const llvm::Constant& pointer);

    const llvm::DataLayout& m_layout;
    Builder& m_builder;
    Sites& m_sites;
    llvm::DenseMap<const llvm::Value*, const llvm::Value*> m_origins;
    llvm::DenseMap<const llvm::Value*, Pointer> m_starts;
    llvm::DenseMap<const llvm::Value*, const llvm::DIVariable*> m_variables;
};

} // namespace ki::compiler

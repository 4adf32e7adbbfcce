// Debug information gives a point in the source; reports underline the whole expression. This maps one to the other.
#pragma once

#include "ir/program.hpp"

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

namespace clang {
class ASTContext;
}
namespace llvm {
class DIFile;
class DILocation;
class Module;
class StringRef;
} // namespace llvm

namespace ki::compiler {

class SourceIndex {
public:
    /// File, line and column, as debug information has them, that is, after #line.
    using Point = std::tuple<std::string, unsigned, unsigned>;

    struct Entry {
        std::uint32_t file = 0;
        std::uint32_t line = 0;
        std::uint32_t column = 0;
        std::uint32_t length = 1;
        bool is_return = false;
        /// Of the type that is accessed here through a cast pointer, in bytes; zero if there is none.
        std::uint32_t cast_size = 0;
        std::uint32_t cast_alignment = 0;
        /// Which kinds of integer vectors are added, subtracted or multiplied here. A macro may have both.
        bool has_signed_vectors = false;
        bool has_unsigned_vectors = false;
        std::string initializes; ///< The variable whose initialiser this is.
    };

    /// Indexes all code outside system headers.
    void add(clang::ASTContext& context);
    /// Indexes the points in a module's debug information, each as the word there. `read` gives a file, or nothing for
    /// a system header.
    using Read = std::function<std::optional<ir::SourceFile>(const llvm::DIFile&)>;
    void add(const llvm::Module& module, const Read& read);

    /// The outermost expression at a point, or failing that the first on its line; null if the line has none.
    const Entry* find(const llvm::DILocation* location) const;
    const Entry* find(const Point& point) const;
    const Entry* find_variable(llvm::StringRef file, unsigned line, llvm::StringRef name) const;

    /// Whether a file has code that is indexed.
    bool covers(llvm::StringRef file) const;
    bool is_listed(const llvm::DILocation* location) const;

    /// The main file is first.
    const std::vector<ir::SourceFile>& files() const { return m_files; }

private:
    class Visitor;
    class ModuleVisitor;

    std::vector<ir::SourceFile> m_files;
    std::map<Point, Entry> m_points;
    std::map<std::tuple<std::string, unsigned, std::string>, Entry> m_variables;
};

} // namespace ki::compiler

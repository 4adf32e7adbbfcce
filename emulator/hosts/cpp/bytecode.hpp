// A compiled kernel of the API.
#pragma once

#include "hosts/cpp/convert.hpp"
#include "session/launcher.hpp"

namespace ki::detail {

struct bytecode {
    bytecode(std::shared_ptr<const ir::Compilation> compiled, const ir::Kernel& kernel, configured backend)
        : options(std::move(backend)), compilation(std::move(compiled)), code(kernel),
          launcher(*compilation, code, *options) {}

    configured options;
    std::shared_ptr<const ir::Compilation> compilation;
    const ir::Kernel& code;
    session::Launcher launcher;
};

/// A launch's arguments as the runtime takes them.
struct bound_arguments {
    /// Throws BadInput if one does not fit its parameter.
    bound_arguments(const ir::Kernel& code, const std::vector<argument>& arguments);

    std::vector<std::uint64_t> numbers; ///< The converted values, which `all` points to.
    std::vector<runtime::Argument> all;
};

} // namespace ki::detail

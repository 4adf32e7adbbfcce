// A compiled kernel of the API.
#pragma once

#include "exec/memory/bytes.hpp"
#include "hosts/cpp/convert.hpp"
#include "session/arguments/variables.hpp"
#include "session/launcher.hpp"

namespace ki::detail {

struct bytecode {
    bytecode(std::shared_ptr<const ir::Compilation> compiled, const ir::Kernel& kernel, configured backend)
        : options(std::move(backend)), compilation(std::move(compiled)), code(kernel),
          launcher(*compilation, code, *options), hidden(code.parameters.size()) {
        session::add_variables(code, hidden, [this](std::size_t i) {
            return variables.emplace_back(code.parameters[i].variable->size).data();
        });
    }

    configured options;
    std::shared_ptr<const ir::Compilation> compilation;
    const ir::Kernel& code;
    session::Launcher launcher;
    std::vector<memory::Bytes> variables;
    std::vector<runtime::Argument> hidden; ///< By parameter; only those that the source does not declare are set.
};

/// A launch's arguments as the runtime takes them.
struct bound_arguments {
    /// Throws BadInput if one does not fit its parameter.
    bound_arguments(const bytecode& compiled, const std::vector<argument>& arguments);

    std::vector<std::uint64_t> numbers; ///< The converted values, which `all` points to.
    std::vector<runtime::Argument> all;
};

} // namespace ki::detail

// The two ways in which a request can fail without the kernel being at fault.
#pragma once

#include <stdexcept>
#include <string>

namespace ki {

/// The options, a file or the source are wrong.
class BadInput : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The request may be valid, but it passes a limit or needs something that ki-emu lacks.
class Unsupported : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Calls `action`, and starts the message of either error with `context`.
template <class Action> auto with_context(const std::string& context, const Action& action) {
    try {
        return action();
    } catch (const BadInput& error) {
        throw BadInput(context + error.what());
    } catch (const Unsupported& error) {
        throw Unsupported(context + error.what());
    }
}

} // namespace ki

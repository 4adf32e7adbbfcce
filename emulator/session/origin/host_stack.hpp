// Where in the host's program a call of a driver was made, and how a report shows that.
#pragma once

#include "findings/diagnostic.hpp"
#include "support/native_stack.hpp"

#include <optional>

namespace ki::session {

/// Unwinding costs as much as a small launch, so the two parts are captured apart, each only once.
class HostStack {
public:
    static HostStack capture();
    /// For the handler of a signal that an access to memory has raised.
    static HostStack capture_at_fault();

    /// It takes the interpreter's lock, so hold none.
    void capture_python();
    void capture_native();

    /// Innermost first, without the frames of the driver, its loader, the C library and the Python interpreter.
    std::vector<support::Frame> frames() const;

private:
    support::NativeStack m_native;
    std::vector<support::Frame> m_python;
};

/// Returns the line of the innermost frame that is in no installed library, if any has a line.
std::optional<findings::Label> label_for(std::span<const support::Frame> frames, std::string text);

/// Adds a note with the first few frames, if there are any.
void add_stack_note(findings::Diagnostic& finding, const char* topic, std::span<const support::Frame> frames);

/// Gives a finding the stack of its call and, unless that is null, of its buffer's creation.
void add_stacks(findings::Diagnostic& finding, const HostStack& call, const HostStack* creation);

} // namespace ki::session

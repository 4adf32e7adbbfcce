// Where the driver's findings and messages go, and what they say of the host.
#pragma once

#include "session/order/command_order.hpp"

#include <array>
#include <atomic>

namespace ki::opencl {

struct Context;

/// The entry point that this thread is in.
inline thread_local const char* current_call = "";

/// The command that this thread is running.
struct Running {
    Running(std::shared_ptr<session::Command> own_command, Context* own_context)
        : command(std::move(own_command)), context(own_context), outer(std::exchange(current, this)) {}
    Running(const Running&) = delete;
    Running& operator=(const Running&) = delete;
    ~Running() { current = outer; }

    static inline thread_local const Running* current = nullptr;

    const std::shared_ptr<session::Command> command;
    Context* const context;
    const Running* const outer;
};

/// The words of the API that is built on this core, which that provides.
struct Vocabulary {
    session::CommandOrder::Advice order;
    const char* copy; ///< How the host gets at memory that is the device's alone.
    std::array<const char*, 3> unified; ///< What to call memory of Sharing::Host, Device and Migrating.
};
const Vocabulary& vocabulary();

session::ProcessLog& process_log();
session::CommandOrder& command_order();

struct HostFault {
    findings::Kind kind;
    /// They tell its cause from others of its kind on that line: the call or the kernel, a parameter or a flag, and
    /// never the numbers of buffers, since a loop makes the same mistake with ever new ones.
    std::initializer_list<std::string_view> names;
    std::string message;
    const char* help;
    std::string kernel;
    const session::HostStack* creation = nullptr; ///< Of the memory that it is about.
    const session::HostStack* stack = nullptr; ///< Null for that of the running command, or else of this call.
};

void report_fault(const HostFault& fault);

/// Moves the labels in sources that have no file to where their text is. `creation` is that of their program.
void locate_sources(findings::Diagnostic& finding, const ir::Compilation& compilation, const ir::Kernel& kernel,
                    const session::HostStack& creation);

/// Each report is passed to the error callback of its context, or of all if it has none, once no lock is held.
void add_error_callback(const std::shared_ptr<Context>& context);
inline std::atomic<bool> are_callbacks_due = false;
void call_error_callbacks();

} // namespace ki::opencl

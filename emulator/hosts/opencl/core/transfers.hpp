// What the commands that copy and fill have to check, whatever the shape of their region.
#pragma once

#include "hosts/opencl/core/memory.hpp"

namespace ki::opencl {

struct TransferSide {
    const Memory* memory = nullptr; ///< Null for the host's own.
    support::ByteSet bytes; ///< As Window::bytes() gives them.
};

/// For the running command, in which `move` does the work. A fill has no bytes in its source.
void transfer(TransferSide target, TransferSide source, bool is_blocking, const std::function<void()>& move);
void transfer(const Window& target, const Window& source, const ir::Index& region, bool is_blocking);

} // namespace ki::opencl

// The only program that links Clang and LLVM. Reads a serialised ir::CompileRequest from standard input, and writes
// the ir::Compilation to standard output.
#include "compiler/compile.hpp"
#include "ir/serialize.hpp"

#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>
#include <llvm/Support/thread.h>

#include <exception>

namespace {

/// Clang recurses over expressions, and generated kernels have very long ones.
constexpr unsigned stack_size = 1U << 30U;

int serve() {
    try {
        const auto input = llvm::MemoryBuffer::getSTDIN();
        if (!input) throw std::system_error(input.getError());
        llvm::outs() << ki::ir::serialize(ki::compiler::compile(ki::ir::read_request((*input)->getBuffer())));
        return 0;
    } catch (const std::exception& error) {
        llvm::errs() << "ki-compile: " << error.what() << "\n";
        return 1;
    }
}

} // namespace

int main(int argc, char** /*argv*/) {
    if (argc > 1) {
        llvm::errs() << "ki-compile is run by ki-emu and takes no arguments; try 'ki-emu disasm FILE'\n";
        return 2;
    }
    int status = 0;
    llvm::thread(std::optional(stack_size), [&] { status = serve(); }).join();
    return status;
}

// The only program that links Clang and LLVM. Reads a serialised ir::CompileRequest from standard input, and writes
// the ir::Compilation to standard output. With --native, those are the Request and the Image of ir/native.hpp.
#include "compiler/codegen/codegen.hpp"
#include "compiler/compile.hpp"
#include "ir/serialize.hpp"

#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>
#include <llvm/Support/thread.h>

#include <exception>

namespace {

/// Clang recurses over expressions, and generated kernels have very long ones.
constexpr unsigned stack_size = 1U << 30U;

int serve(bool is_native) {
    try {
        const auto input = llvm::MemoryBuffer::getSTDIN();
        if (!input) throw std::system_error(input.getError());
        const std::string_view request = (*input)->getBuffer();
        llvm::outs() << (is_native ? ki::ir::serialize(ki::codegen::generate(ki::ir::read_native_request(request)))
                                   : ki::ir::serialize(ki::compiler::compile(ki::ir::read_request(request))));
        return 0;
    } catch (const std::exception& error) {
        llvm::errs() << "ki-compile: " << error.what() << "\n";
        return 1;
    }
}

} // namespace

int main(int argc, char** argv) {
    const bool is_native = argc == 2 && argv[1] == std::string_view("--native");
    if (argc > 1 && !is_native) {
        llvm::errs() << "ki-compile is run by ki-emu and takes no arguments; try 'ki-emu disasm FILE'\n";
        return 2;
    }
    int status = 0;
    llvm::thread(std::optional(stack_size), [&] { status = serve(is_native); }).join();
    return status;
}

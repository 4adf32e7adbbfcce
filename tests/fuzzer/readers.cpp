// libFuzzer's entry for each of ki-emu's readers; $KI_READER names one. Any input may be refused, and none may crash.
#include "compiler/compile.hpp"
#include "ir/disassemble.hpp"
#include "ir/serialize.hpp"
#include "session/arguments/arguments.hpp"
#include "session/arguments/npy.hpp"
#include "session/files/sim.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

#include <map>

namespace {

using namespace ki;

constexpr const char* source = R"(typedef struct { char a; float3 b; long c[2]; } Mixed;
kernel void k(global int *a, global float3 *b, local half *c, short2 d, global Mixed *e, double f, Mixed g,
              read_only image2d_array_t h, sampler_t i) {})";

const ir::Kernel& kernel() {
    static const ir::Compilation compiled = compiler::compile({.path = "k.cl", .source = source});
    return compiled.program.kernels.at(0);
}

// NOLINTBEGIN(bugprone-empty-catch): a refusal is a good answer to bad input.
void refusing(const std::function<void()>& action) {
    try {
        action();
    } catch (const BadInput&) {
    } catch (const Unsupported&) {
    } catch (const std::bad_alloc&) {
    } catch (const std::filesystem::filesystem_error&) {}
}
// NOLINTEND(bugprone-empty-catch)

/// A size that only takes long to fill, or a path to one of the machine's own files.
bool is_pointless(std::string_view text) {
    constexpr std::size_t max_digits = 6;
    std::size_t digits = 0;
    for (const char letter : text) {
        if (letter != 'x') digits = std::isxdigit(static_cast<unsigned char>(letter)) != 0 ? digits + 1 : 0;
        if (digits == max_digits) return text.size() < 19 || text.find("9999999999999") == std::string_view::npos;
    }
    return text.find("@/") != std::string_view::npos || text.find("..") != std::string_view::npos;
}

void read_bytecode(const std::string& bytes) {
    const ir::Compilation compilation = ir::read_compilation(bytes);
    for (const ir::Kernel& code : compilation.program.kernels) {
        ir::disassemble(compilation.program, code);
        const runtime::PreparedKernel prepared(code, {});
    }
}

void read_npy(const std::string& bytes) {
    support::write_file("input.npy", bytes);
    refusing([] { session::read_any_npy("input.npy"); });
    for (const ir::Parameter& parameter : kernel().parameters)
        refusing([&] { session::read_npy("input.npy", parameter.layout); });
}

void read_sim(const std::string& text) {
    if (is_pointless(text) || text.find('/') != std::string::npos) return;
    support::write_file("k.cl", source);
    support::write_file("input.sim", text);
    const session::Options options = session::load_sim("input.sim");
    for (const session::Assignment& argument : options.arguments)
        for (const ir::Parameter& parameter : kernel().parameters)
            refusing([&] { session::sim_contents(parameter, argument.value); });
}

void read_specs(const std::string& text) {
    if (is_pointless(text)) return;
    const std::vector<std::string> usual{
        "iota:64", "zeros:2", "local:2", "1,2", "zeros:1", "1", "1,2,3,4,5,6", "image:r:float:2x2x2", "0"};
    for (std::size_t changed = 0; changed < usual.size(); ++changed) {
        std::vector<session::Assignment> all;
        for (const std::string& spec : usual) all.push_back({std::to_string(all.size()), spec});
        refusing([&] { session::Arguments(kernel(), all, 0).add_trait(kernel(), {all[changed].name, text}); });
        refusing([&] {
            all[changed] = session::parse_spec(all[changed].name + "=" + text, {});
            const session::Arguments arguments(kernel(), all, 0);
        });
    }
}

void read_spirv(const std::string& bytes) {
    compiler::compile({.path = "k.spv", .source = bytes, .language = ir::Language::Spirv});
}

} // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    static const auto reader = std::map<std::string, void (*)(const std::string&)>{
        {"bytecode", read_bytecode},
        {"npy", read_npy},
        {"sim", read_sim},
        {"specs", read_specs},
        {"spirv", read_spirv}}.at(std::getenv("KI_READER"));
    refusing([&] { reader({data, size}); });
    return 0;
}

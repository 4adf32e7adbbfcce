// SPIR-V and LLVM IR as input. tests/kernels/modules has the pinned reports.
#include "ki-emu/output.hpp"
#include "ki-emu/suite.hpp"
#include "runtime/compiler.hpp"
#include "session/arguments/arguments.hpp"
#include "spirv/producer.hpp"
#include "support.hpp"
#include "support/files.hpp"

#include <algorithm>
#include <random>
#include <set>

namespace ki::test {
namespace {

namespace fs = std::filesystem;

std::string module_of(const std::string& source, const std::vector<std::string>& options = {"-O0"},
                      const std::string& path = "k.cl") {
    return conformance::produce_spirv({.path = path, .source = source}, options);
}

session::Result run_module(const std::string& name, const std::string& bytes, const std::string& options) {
    session::Result result;
    session::catch_errors(result, [&] {
        session::Options parsed = options_for("", options);
        const auto constants = parsed.request.specializations;
        parsed.request = runtime::request_for(name, bytes);
        parsed.request.specializations = constants;
        result = session::run(parsed);
    });
    return result;
}

constexpr const char* overrun = "kernel void k(global uint *out, uint n) {\n    out[get_global_id(0)] = n;\n}\n";

} // namespace

TEST_CASE("kernels keep their verdicts and results as SPIR-V, with and without debug information") {
    const std::set<std::string> lost{
        // The translator fails on these, or drops a function or a test of a dimension.
        "compare_exchanges_of_each_width", "non_uniform_fence_flags", "inline_helpers_and_kernel_calls",
        "work_item_functions", "race_order_from_argument", "barrier_scope_from_argument",
        "barrier_scope_from_argument_fixed", "private_atomic_and_unknown_flags",
        // A module does not say where a loop ends in the source, nor without lines where a variable is declared.
        "barrier_before_break", "variables_of_an_earlier_iteration",
        // Nor without lines that a load is only part of a store to a swizzle.
        "swizzled_store_to_write_only_buffer",
        // The producer drops or folds what these break: an alignment, a sign, an assumption, a conversion, restrict.
        "casts_of_variables", "char_array_as_int", "each_way_to_overflow", "offset_multiplied_in_int", "false_assume",
        "infinity_as_integer_start", "restrict_buffers_in_place", "vector_sum_overflows",
        // Clang does not declare these functions for the producer.
        "intel_sub_groups",
        // Under another compiler, a built-in's own checks are left out.
        "square_in_place", "size_from_the_item",
        // These name a parameter in an alias, and a module without lines has no names.
        "restrict_buffers_in_place_fixed", "uninit_overlap", "wait_on_buffer_passed_twice"};
    for (const std::string& path : cli::find_cases({KI_SOURCE_DIR "/tests/kernels"})) {
        if (!path.ends_with(".cl") || lost.contains(fs::path(path).stem())) continue;
        session::Options options = cli::load_case(path, {});
        ir::CompileRequest source = options.request;
        source.include_paths.emplace_back(KI_SOURCE_DIR "/include/ki/opencl");
        session::describe_by_position(options, runtime::choose_kernel(session::compile(options), options.kernel));
        // The translator narrows the scope of OpenCL 1.x's atomics.
        if (!has(options.comments, "expect: data-race")) options.suppressions.push_back({"data-race", "atomic-scope"});
        for (const bool has_lines : {false, true}) {
            INFO(path << (has_lines ? " with lines" : " without lines"));
            session::Result result;
            session::catch_errors(result, [&] {
                options.request = runtime::request_for(
                    "k.spv", conformance::produce_spirv(source, {"-O0", has_lines ? "-g" : "-g0"}));
                result = session::run(options);
            });
            std::string judged = options.comments;
            if (!has_lines) std::erase(judged, '~');
            INFO(cli::reports_text(result, false));
            CHECK(cli::judge_case(judged, result) == std::string());
        }
    }
}

TEST_CASE("a report shows a module's source while that is unchanged, and else its lines or its listing") {
    const Folder folder;
    const std::string path = folder.write("k.cl", overrun);
    const auto report_on = [](const std::string& module) {
        return cli::reports_text(run_module("k.spv", module, "--group-size 2 --arg 0=zeros:1 --arg 1=1"), false);
    };
    const std::string with_lines = module_of(overrun, {"-O0", "-g"}, path);
    CHECK(has(report_on(with_lines), " 2 |     out[get_global_id(0)] = n;"));
    CHECK(has(report_on(with_lines), "of global buffer 'out'"));
    fs::remove(path);
    CHECK(has(report_on(with_lines), "\n 2 | index 1 is past the end"));

    const std::string listed = report_on(module_of(overrun));
    CHECK(has(listed, "of global buffer 'argument 0'"));
    CHECK(has(listed, "= listing: in k\n"));
}

TEST_CASE("a module's integers take either sign, unless its types or --type say which") {
    const std::string options = "--arg 0=zeros:1 --arg 1=4294967295 --print 0";
    CHECK(printed(run_module("k.spv", module_of(overrun), options)) == "-1");
    CHECK(printed(run_module("k.spv", module_of(overrun, {"-O0", "-g"}), options)) == "4294967295");
    CHECK(printed(run_module("k.spv", module_of(overrun), "--type 0=ushort2 " + options)) == "65535,65535");
    CHECK(has(run_module("k.spv", module_of(overrun), "--type 1=long " + options).error, "cannot stand for 'int'"));
}

TEST_CASE("modules are told by their first bytes in either byte order, and link with source") {
    std::string swapped = module_of(overrun);
    for (auto word = swapped.begin(); word != swapped.end(); word += 4) std::reverse(word, word + 4);
    const std::string options = "--arg 0=zeros:1 --arg 1=7 --print 0";
    CHECK(printed(run_module("dump", swapped, options)) == "7");
    for (const char* form : {"-c", "-S"}) {
        const std::string ir =
            support::run({{"clang-15", "-target", "spir64", form, "-emit-llvm", "-x", "cl", "-", "-o", "-"}, overrun})
                .output;
        CHECK(printed(run_module("k.ll", ir, "--arg 0=zeros:1 --arg 1=4294967295 --print 0")) == "4294967295");
    }

    const Folder folder;
    const std::string library = folder.write("twice.spv", module_of("int twice(int x) { return 2 * x; }"));
    const std::string kernel = folder.write("k.cl", "int twice(int); kernel void k(global int *o) { *o = twice(21); }");
    CHECK(has(ki_emu({"run", kernel, "--link", library, "--arg", "o=0", "--print", "o"}).output, "o = [42]"));
}

TEST_CASE("modules of another kind, and damaged ones, are refused with their cause") {
    const std::string good = module_of(overrun);
    const auto changed = [&](std::size_t at, char byte) { return std::string(good).replace(at, 1, 1, byte); };
    const std::string kernel = "OpCapability Kernel\nOpCapability Addresses\n";
    const std::string rare = support::read_text(KI_SOURCE_DIR "/tests/kernels/modules/rare_instructions.spvasm");
    struct Row {
        std::string name;
        std::string bytes;
        session::ExitStatus status;
        std::string cause;
        std::string options;
    };
    for (const Row& row : std::vector<Row>{
             {"k.spv", "", session::bad_input, "no SPIR-V module"},
             {"k.spv", good.substr(0, good.size() - 6), session::bad_input, "cut short"},
             {"k.spv", good.substr(0, good.size() - 8), session::bad_input, "not valid"},
             {"k.spv", changed(5, 7), session::unsupported, "is SPIR-V 1.7, and ki-emu reads 1.0 to 1.6"},
             {"k.spvasm", "OpCapability Shader\nOpMemoryModel Logical GLSL450", session::unsupported, "shader"},
             {"k.spvasm", kernel + "OpMemoryModel Physical32 OpenCL", session::unsupported, "64-bit pointers"},
             {"k.spvasm", kernel + "OpMemory", session::bad_input, "line 3, column 1"},
             {"k.spvasm", rare, session::bad_input, "no specialisation constant with the id 6", "--spec-const 6=1"},
             {"k.spvasm", rare, session::bad_input, "'4294967296' is no value", "--spec-const 5=4294967296"},
             {"k.spvasm", rare, session::bad_input, "requires the sub-group size 8, not 4",
              "--sub-group-size 4 --arg 0=0 --arg 1=0"},
             {"k.ll", "target triple = \"x86_64-linux-gnu\"", session::unsupported, "target is 'x86_64-linux-gnu'"},
             {"k.ll",
              "target triple = \"spir64\"\ndefine spir_kernel void @k() { fence syncscope(\"cluster\") seq_cst\nret "
              "void }",
              session::unsupported, "synchronisation scope 'cluster'"},
             {"k.ll", "define void @f(", session::bad_input, "k.ll:1:16"},
             {"k.bc", "BC\xc0\xde....", session::bad_input, "LLVM " KI_LLVM_VERSION " and earlier"}}) {
        const session::Result result = run_module(row.name, row.bytes, row.options);
        INFO(row.cause << " in " << result.error);
        CHECK(result.status == row.status);
        CHECK(has(result.error, row.cause));
    }
}

TEST_CASE("no change of one byte in a module crashes the compiler") {
    const std::string good = module_of(support::read_text(KI_SOURCE_DIR "/examples/reduce.cl"), {"-O0", "-g"});
    std::mt19937 random(setting("KI_FIRST_SEED", 0));
    runtime::Compiler compiler = runtime::Compiler::installed();
    compiler.cache_folder.clear();
    for (int round = 0; round < 150; ++round) {
        std::string damaged = good;
        const std::size_t at = random() % (good.size() / 4) * 4;
        damaged[at] = static_cast<char>(random() % 128);
        INFO("byte " << at << " is " << int{damaged[at]});
        CHECK_NOTHROW(compiler.attempt({.path = "k.spv", .source = damaged, .language = ir::Language::Spirv}));
    }
}

} // namespace ki::test

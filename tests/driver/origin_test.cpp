// What leads from a finding to the user's own lines, and the order of findings.
#include "programs.hpp"
#include "support/files.hpp"

using namespace ki::test;

namespace {

/// The kernel is in two literals, which the report has to lead to.
constexpr unsigned kernel_line = __LINE__ + 2;
constexpr const char* overrun = "kernel void k(global int *numbers) {\n"
                                "    numbers[get_global_id(0) + 1] = 0;\n}";

Json first_finding(const std::string& program, Words options = {}) {
    return verdict_on(program, std::move(options))["findings"].at(0);
}

bool names(const Json& stack, unsigned line) {
    return std::ranges::any_of(stack,
                               [&](const Json& frame) { return frame["file"] == __FILE__ && frame["line"] == line; });
}

} // namespace

constexpr unsigned creation_line = __LINE__ + 4;
TEST_CASE("program: literal source", "[.]") {
    Host host;
    cl_kernel kernel = host.kernel(overrun);
    Host::pass(kernel, host.buffer({0}));
    CHECK(host.launch(kernel, 1) == CL_SUCCESS);
}

TEST_CASE("a finding names the kernel's line in the host's file, the launch and the buffer's creation") {
    const Json finding = first_finding("literal source");
    CHECK(finding["locations"][0]["file"] == __FILE__);
    CHECK(finding["locations"][0]["line"] == kernel_line);
    CHECK(finding["locations"][0]["column"] == 38);
    CHECK(names(finding["host_stack"], creation_line + 1));
    CHECK(names(finding["creation_stack"], creation_line));
    for (const std::string& place : {std::string("program.cl:2"), "origin_test.cpp:" + std::to_string(kernel_line)})
        CHECK(verdict_on("literal source", {"--suppress", "* at=" + place})["suppressed"] == 1);
    const Json sarif = Json::parse(exec("literal source", {"--format", "sarif"}).output)["runs"][0]["results"][0];
    CHECK(sarif["stacks"].size() == 2);
}

TEST_CASE("program: source from the environment", "[.]") {
    Host host;
    cl_kernel kernel = host.kernel(std::getenv("KERNEL_TEXT"));
    Host::pass(kernel, host.buffer({0}));
    host.launch(kernel, 1);
}

TEST_CASE("a source is named by its file, by #line, or else by a saved copy") {
    const Folder folder;
    const auto place_of = [&](const std::string& text) {
        const auto result =
            ki_emu({"exec", "--format", "json", "sh", "-c", R"(cd "$0" && exec "$1" "$2")", folder.path(""),
                    ki::support::own_executable(), "program: source from the environment"},
                   {"KERNEL_TEXT=" + text, "KI_EMU_CACHE_DIR=" + folder.path(".cache")});
        const Json place = Json::parse(result.output)["findings"].at(0)["locations"][0];
        return std::pair<std::string, unsigned>(place["file"], place["line"]);
    };
    // It is put together here so that this file does not have it.
    const std::string body = std::string("kernel void k(global int *") + "zebra) {\n\n" + "zebra" + "[AT] = 1;\n}\n";
    std::string saved = "\xef\xbb\xbf";
    for (const char letter : body) saved += letter == '\n' ? "\r\n" : std::string(1, letter);
    const std::string file = folder.path("né e.cl");
    ki::support::write_file(file, saved);
    CHECK(place_of("#define AT 7\n" + body) == std::pair(file, 3U));
    CHECK(place_of("#define AT 7\n#line 40 \"made.cl\"\n" + body) == std::pair(std::string("made.cl"), 42U));

    std::filesystem::remove(file);
    const auto [copy, line] = place_of("#define AT 7\n" + body);
    CHECK(ki::support::read_text(copy) == "#define AT 7\n" + body);
    CHECK(place_of("#define AT 7\n" + body) == std::pair(copy, 4U));
}

TEST_CASE("program: undefined value passed on", "[.]") {
    Host host;
    cl_mem first = host.unwritten(4);
    cl_mem second = host.unwritten(8);
    cl_kernel producer = host.kernel(
        "kernel void k(global int *out) { local int tile[4]; out[get_global_id(0)] = tile[get_global_id(0)]; }");
    cl_kernel consumer = host.kernel("kernel void k(global int *in, global int *out, int at) { out[0] = in[at] + 1; }");
    Host::pass(producer, first);
    host.launch(producer, 4);
    clEnqueueCopyBuffer(host.queue, first, second, 0, 0, 16, 0, nullptr, nullptr);
    // This one has its own report, which stands for the copy.
    cl_kernel both = host.kernel(
        "kernel void k(global int *out) { local int cell[1]; out[0] = cell[0]; if (cell[0] > 5) out[1] = 0; }");
    cl_mem third = host.unwritten(2);
    Host::pass(both, third);
    host.launch(both, 1);
    Host::pass(consumer, third, host.unwritten(1), 0);
    host.launch(consumer, 1);
    for (const int at : {3, 2, 6}) {
        Host::pass(consumer, second, host.unwritten(1), at);
        host.launch(consumer, 1);
    }
}

TEST_CASE("an undefined value that passes through buffers is reported once, by its first cause") {
    const Json result = verdict_on("undefined value passed on");
    const Words found = listed(result, "message");
    REQUIRE(found.size() == 3);
    CHECK(has(found[0], "'cell'"));
    CHECK(has(found[1], "'tile'"));
    CHECK(has(result["findings"][1]["notes"]["used by"], "launch number 4"));
    CHECK(has(found[2], "buffer 'in'"));
}

TEST_CASE("program: minor finding first", "[.]") {
    Host host;
    Words told;
    const auto note = [](const char* text, const void*, size_t, void* list) {
        static_cast<Words*>(list)->emplace_back(text);
    };
    host.context = host.keep(clCreateContext(nullptr, 1, &host.device, note, &told, nullptr), clReleaseContext);
    host.queue = host.keep(clCreateCommandQueue(host.context, host.device, 0, nullptr), clReleaseCommandQueue);
    for (const char* source : {"kernel void k(global int *a) { a[0] = 1; }", overrun}) {
        cl_kernel kernel = host.kernel(source);
        Host::pass(kernel, host.buffer({0, 0}));
        host.launch(kernel, 2);
    }
    REQUIRE(told.size() == 2);
    CHECK(told[1].starts_with("error[out-of-bounds]"));
}

TEST_CASE("findings go to the context's callback, and those that can change a result are shown first") {
    CHECK(listed(verdict_on("minor finding first"), "kind") == Words{"out-of-bounds", "data-race"});
    CHECK(listed(verdict_on("minor finding first", {"--max-findings", "1"}), "kind") == Words{"out-of-bounds"});
    const std::string text = exec("minor finding first").errors;
    CHECK(text.find("error[out-of-bounds]") < text.find("error[data-race]"));
    CHECK(has(text, "error[data-race]"));
}

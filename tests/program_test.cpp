// The ki-emu program, as scripts see it.
#include "support.hpp"

#include <nlohmann/json.hpp>

namespace ki::test {
namespace {

using nlohmann::json;

constexpr const char* faulty = R"(// run: --group-size 2 --arg out=zeros:2 --arg n=2 --check uninit
// expect: out-of-bounds
kernel void k(global float *out, int n) {
    out[n] = 0.1f; //~
    out[0] = NAN;
    if (get_local_id(0) == 0) printf("\"\xff\n");
}
)";

} // namespace

TEST_CASE("JSON is one object whatever the outcome") {
    const Folder folder;
    const std::string path = folder.write("k.cl", faulty);
    const support::ProcessResult found = ki_emu({"run", path, "--format", "json"});
    const json report = json::parse(found.output);
    CHECK(found.exit_status == 1);
    CHECK(report["version"] == 1);
    CHECK(report["status"] == "findings");
    CHECK(report["findings"][0]["kind"] == "out-of-bounds");
    CHECK(report["findings"][0]["count"] == 2);
    CHECK(report["findings"][0]["locations"][0] ==
          json{{"file", path}, {"line", 4}, {"column", 5}, {"label", "index 2 is past the end"}});
    CHECK(report["output"] == "\"\ufffd\n");
    CHECK(report["seconds"]["run"] > 0);

    const support::ProcessResult clean = ki_emu({"run", path, "--arg", "1=1", "--print", "out", "--format=json"});
    CHECK(clean.exit_status == 0);
    CHECK(json::parse(clean.output)["buffers"] == json::parse(R"({"out": ["nan", 0.1]})"));

    for (const char* mistake : {"--nonsense", "--threads=x", "--arg=n=x", "-Dout=;"}) {
        const support::ProcessResult failed = ki_emu({"run", path, mistake, "--format", "json"});
        CHECK(failed.exit_status == 2);
        CHECK(json::parse(failed.output)["status"] == "error");
        CHECK(json::parse(failed.output)["findings"].empty());
    }
}

TEST_CASE("a file with a byte order mark and CRLF gives the same report") {
    const Folder folder;
    const std::string plain = ki_emu({"run", folder.write("k.cl", faulty)}).output;
    std::string windows = "\xef\xbb\xbf";
    for (const char character : std::string(faulty)) windows += character == '\n' ? "\r\n" : std::string(1, character);
    CHECK(has(plain, "error[out-of-bounds]"));
    CHECK(ki_emu({"run", folder.write("k.cl", windows)}).output == plain);
}

TEST_CASE("the replay command repeats the report") {
    const Folder folder;
    const std::string first = ki_emu({"run", folder.write("it's.cl", faulty), "--arg", "n=7", "-D", "X=$(a b)"}).output;
    const std::string mark = "replay: ki-emu";
    const std::size_t start = first.find(mark) + mark.size();
    const std::string arguments = first.substr(start, first.find('\n', start) - start);
    CHECK(support::run({.command = {"sh", "-c", "\"$0\"" + arguments, KI_EMU_PROGRAM}}).output == first);
}

TEST_CASE("paths in a run comment start from the kernel's folder") {
    const Folder folder;
    folder.write("data/in.bin", "\1\2");
    folder.write("headers/t.h", "typedef uchar T;");
    const std::string path =
        folder.write("k.cl", "// run: -I headers --arg p=@data/in.bin\n#include <t.h>\nkernel void k(global T *p) {}");
    CHECK(ki_emu({"run", path, "--print", "p"}).output.starts_with("p = [1, 2]\nclean"));
}

TEST_CASE("files that are no source are refused") {
    const Folder folder;
    const auto complaint = [](const std::string& path) {
        const support::ProcessResult result = ki_emu({"run", path});
        return std::to_string(result.exit_status) + result.errors;
    };
    CHECK(complaint(folder.path("none.cl")) ==
          "2error: cannot read '" + folder.path("none.cl") + "': No such file or directory\n");
    CHECK(has(complaint(folder.path()), "Is a directory"));
    CHECK(has(complaint(folder.write("wide.cl", std::string("\xff\xfek\0", 4))), "UTF-16"));
    CHECK(has(complaint(folder.write("k.cl", "// run: --groups x")), "2error: in the '// run:' comment"));
}

TEST_CASE("a compiler that crashes is an error message") {
    const Folder folder;
    const std::string compiler = folder.write("crash", "#!/bin/sh\nkill -KILL $$\n");
    std::filesystem::permissions(compiler, std::filesystem::perms::owner_all);
    const support::ProcessResult result =
        ki_emu({"run", folder.write("k.cl", faulty)}, {"KI_EMU_COMPILER=" + compiler});
    CHECK(result.exit_status == 3);
    CHECK(has(result.errors, "the compiler ended with signal 9"));
}

TEST_CASE("Ctrl-C ends an endless loop and says where the items were") {
    const Folder folder;
    const std::string path = folder.write("k.cl", "kernel void k(void) {\n    for (ulong i = 1; i != 0; i++) {}\n}\n");
    CHECK(ki_emu({"disasm", path}).exit_status == 0);
    const support::ProcessResult result = support::run({.command = {"timeout", "--foreground", "--preserve-status",
                                                                    "--signal=INT", "2", KI_EMU_PROGRAM, "run", path}});
    CHECK(result.exit_status == 130);
    CHECK(has(result.output, "items 0-63 are still in this loop"));
}

TEST_CASE("the test command judges kinds, marked lines and results") {
    const Folder folder;
    const std::string body = "// run: --group-size 1 --arg p=0\nkernel void k(global int *p) {\n";
    folder.write("good/faulty.cl", faulty);
    folder.write("good/helpers.cl", "int unannotated(void);");
    CHECK(ki_emu({"test", folder.path("good")}).output.ends_with("2 passed, 0 failed\n"));

    folder.write("bad/kind.cl", body + "p[1] = 1; }");
    folder.write("bad/line.cl", body + "p[1] = 1;\n} //~\n// expect: out-of-bounds");
    folder.write("bad/result.cl", body + "*p = 1; }\n// result: p=2");
    const support::ProcessResult result = ki_emu({"test", folder.path(), "--engine", "fiber"});
    CHECK(result.exit_status == 1);
    CHECK(has(result.output, "kind.cl on fiber\nexpected clean, got out-of-bounds"));
    CHECK(has(result.output, "line.cl on fiber\nno report names a line marked //~ (4)"));
    CHECK(has(result.output, "p[0] is 1, expected 2"));
    CHECK(result.output.ends_with("1 passed, 3 failed\n"));
}

TEST_CASE("help and info are shown") {
    CHECK(has(ki_emu({"run", "--help"}).output, "--group-size X[,Y[,Z]]"));
    CHECK(has(ki_emu({"info"}).output, "baseline"));
    CHECK(ki_emu({}).exit_status == 2);
}

} // namespace ki::test

// Each .txt file under tests/debugger is a conversation with the debugger, which is held again from its commands. A run
// with KI_UPDATE_REPORTS=1 rewrites the answers.
#include "ki-emu/suite.hpp"
#include "support.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

#include <set>

namespace ki::test {
namespace {

namespace fs = std::filesystem;

constexpr const char* tests_folder = KI_SOURCE_DIR "/tests";

/// Errors are in the output too, in their place.
support::ProcessResult debug(const std::string& words, const std::string& commands) {
    return support::run(
        {{"sh", "-c", R"(cd "$1" && "$0" debug )" + words + " 2>&1", KI_EMU_PROGRAM, tests_folder}, commands});
}

} // namespace

TEST_CASE("the debugger gives its pinned answers") {
    constexpr std::string_view start = "$ ki-emu debug ";
    constexpr std::string_view prompt = "(ki) ";
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(fs::path(tests_folder) / "debugger")) {
        const fs::path& path = entry.path();
        if (path.extension() != ".txt") continue;
        INFO(path);
        const std::string conversation = support::read_file(path, std::string::npos);
        const std::vector<std::string_view> lines = support::lines_of(conversation);
        std::string commands;
        for (const std::string_view line : lines)
            if (line.starts_with(prompt)) commands += std::string(line.substr(prompt.size())) + "\n";
        const std::string actual =
            std::string(lines[0]) + "\n" + debug(std::string(lines[0].substr(start.size())), commands).output;
        CHECK(actual == pinned_text(path, actual));
    }
}

TEST_CASE("the debugger stops at the kinds of finding that a run reports, and prints the same") {
    for (const std::string& path : cli::find_cases({KI_SOURCE_DIR "/tests/kernels"})) {
        INFO(path);
        session::Options options = cli::load_case(path, {});
        options.expected = options.saved = {};
        options.printed.clear();
        if (options.sub_group_sizes.size() > 1) options.sub_group_sizes.resize(1);
        options.schedules = 1;
        const session::Result result = session::run(options);
        // The debugger tries no other orders, and leaves it to the user to end a loop that has run off its buffer.
        if (has(options.comments, "expect: no-forward-progress") ||
            path.ends_with("local_flag_guards_global_data.cl") ||
            has(cli::reports_text(result, false), "so the launch was stopped"))
            continue;
        std::string commands;
        for (int i = 0; i < 100; ++i) commands += "continue\ninfo locals\nbacktrace\nwhy\n";
        const std::string output = debug(support::shell_word(path), commands).output;
        INFO(output.substr(0, 4000));
        CHECK(has(output, "The launch has ended"));
        for (const findings::Diagnostic& finding : result.findings)
            CHECK(has(output, "error[" + std::string(name(finding.kind)) + "]"));
        if (result.findings.empty() && !has(output, "the debugger runs one group at a time"))
            CHECK(has(output, "with no findings"));
        for (const std::string_view line : support::lines_of(result.output)) CHECK(has(output, std::string(line)));
    }
}

TEST_CASE("the debugger's exit status tells of findings and of commands that failed") {
    CHECK(debug("debugger/reduce.cl", "run\n").exit_status == 0);
    CHECK(debug("debugger/faults.cl", "run\nquit\nnonsense\n").exit_status == 1);
    CHECK(debug("debugger/faults.cl", "nonsense\nrun\n").exit_status == 2);
    CHECK(debug("debugger/missing.cl", "").exit_status == 2);
    CHECK(has(debug("", "").output, "FILE is required"));
    CHECK(has(debug("debugger/reduce.cl --repeat 2", "").output, "--repeat has no effect"));
}

TEST_CASE("a script for the debugger may have a byte order mark, CRLF and comments") {
    CHECK(debug("debugger/faults.cl", "\xef\xbb\xbfrun\r\n\r\n# Who wrote it?\r\n  print/all value \r\n").output ==
          debug("debugger/faults.cl", "run\nprint/all value\n").output);
}

TEST_CASE("the debugger refuses an expression that is nested too deeply") {
    CHECK(has(debug("debugger/reduce.cl", "start\nprint " + std::string(100000, '(') + "\n").output,
              "at most 256 tokens"));
}

TEST_CASE("a time-out pauses the debugger in the loop that hangs, in any group") {
    const Folder folder;
    const std::string path = support::shell_word(folder.write("hang.cl", R"(kernel void hang(uint group) {
        uint n = 0;
        if (get_group_id(0) == group && get_local_id(0) == 3)
            while (n != 1) n += 2;
    })"));
    for (const std::string group : {"1", "2"}) {
        const std::string output =
            debug(path + " --groups 3 --group-size 4 --timeout 1 --arg group=" + group, "run\nitems\nprint n % 2\n")
                .output;
        CHECK(has(output, "Interrupted.\n[group (" + group + ",0,0), item 3, in hang at hang.cl:4]"));
        CHECK(has(output, "* item 3 is running on line 4"));
        CHECK(has(output, "n % 2 = 0"));
    }
}

} // namespace ki::test

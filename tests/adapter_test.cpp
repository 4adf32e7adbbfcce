// A client of the Debug Adapter Protocol, which waits for each answer as an editor does.
#include "support.hpp"

#include <fcntl.h>
#include <nlohmann/json.hpp>
#include <sys/wait.h>
#include <unistd.h>

namespace ki::test {
namespace {

using Json = nlohmann::json;

class Editor {
public:
    Editor() {
        std::array<int, 2> requests{};
        std::array<int, 2> answers{};
        REQUIRE(pipe2(requests.data(), O_CLOEXEC) + pipe2(answers.data(), O_CLOEXEC) == 0);
        m_process = support::spawn({{KI_EMU_PROGRAM, "debug", "--dap"}}, {requests[0], answers[1], STDERR_FILENO});
        close(requests[0]);
        close(answers[1]);
        m_requests.reset(fdopen(requests[1], "w"));
        m_answers.reset(fdopen(answers[0], "r"));
        CHECK(ask("initialize", {{"adapterID", "ki-emu"}, {"supportsVariableType", true}})["supportsStepBack"] == true);
    }
    Editor(const Editor&) = delete;
    Editor& operator=(const Editor&) = delete;
    ~Editor() {
        m_requests.reset();
        waitpid(m_process, nullptr, 0);
    }

    Json request(const std::string& command, const Json& arguments) {
        const std::string text =
            Json{{"seq", ++m_sent}, {"type", "request"}, {"command", command}, {"arguments", arguments}}.dump();
        std::fprintf(m_requests.get(), "Content-Length: %zu\r\n\r\n%s", text.size(), text.c_str());
        std::fflush(m_requests.get());
        return wait_for("request_seq", m_sent);
    }
    /// The body of a response that has to be a success.
    Json ask(const std::string& command, const Json& arguments = Json::object()) {
        Json response = request(command, arguments);
        INFO(response);
        REQUIRE(response["success"] == true);
        return response["body"];
    }
    Json event(const std::string& name) { return wait_for("event", name)["body"]; }

    void launch(const std::string& program, const Json& arguments = Json::array()) {
        ask("launch", {{"program", program}, {"args", arguments}});
        event("initialized");
    }
    Json frame(int thread, int depth = 0) { return ask("stackTrace", {{"threadId", thread}})["stackFrames"][depth]; }
    Json variable(const Json& container, const std::string& name) {
        for (const Json all = ask("variables", {{"variablesReference", container["variablesReference"]}});
             const Json& entry : all["variables"])
            if (entry["name"] == name) return entry;
        return Json::object();
    }
    Json local(int thread, const std::string& name) {
        return variable(ask("scopes", {{"frameId", frame(thread)["id"]}})["scopes"][0], name);
    }

    std::string output;

private:
    Json wait_for(const char* key, const Json& value) {
        for (;;) {
            std::array<char, 64> header{};
            REQUIRE(std::fgets(header.data(), header.size(), m_answers.get()) != nullptr);
            // The empty line counts as white space.
            std::string text(2 + std::stoul(header.data() + std::strlen("Content-Length:")), ' ');
            REQUIRE(std::fread(text.data(), 1, text.size(), m_answers.get()) == text.size());
            Json message = Json::parse(text);
            if (message["event"] == "output") output += message["body"]["output"];
            if (message[key] == value) return message;
        }
    }

    int m_process = 0;
    int m_sent = 0;
    support::File m_requests;
    support::File m_answers;
};

} // namespace

TEST_CASE("an editor stops at a divergence and reads a variable of two items") {
    Editor editor;
    editor.launch(KI_SOURCE_DIR "/examples/early_return.cl");
    editor.ask("configurationDone");
    Json stop = editor.event("stopped");
    CHECK(stop["reason"] == "exception");
    CHECK(stop["text"] == "barrier-divergence");
    CHECK(has(editor.output, "they part here"));
    CHECK(has(editor.ask("exceptionInfo", {{"threadId", 1}})["description"], "gid = 13, 14, 15; n = 13"));

    Json threads = editor.ask("threads")["threads"];
    REQUIRE(threads.size() == 8);
    CHECK(threads[1]["name"] == "item 1 of group (1,0,0) waits at the barrier on line 12");
    CHECK(threads[6]["name"] == "item 6 of group (1,0,0) returned on line 9");
    CHECK(editor.frame(threads[6]["id"])["line"] == 9);
    CHECK(editor.frame(1)["source"]["path"] == KI_SOURCE_DIR "/examples/early_return.cl");
    CHECK(editor.local(threads[1]["id"], "gid")["value"] == "9");
    CHECK(editor.local(threads[6]["id"], "gid")["value"] == "14");
    CHECK(editor.ask("evaluate", {{"expression", "print/all gid < n"}, {"context", "repl"}})["result"] ==
          "items 0-4: 1\nitems 5-7: 0");

    editor.ask("reverseContinue", {{"threadId", 7}});
    CHECK(editor.event("stopped")["threadId"] == 7);
    CHECK(editor.frame(7)["line"] == 8);
    editor.ask("disconnect");
}

TEST_CASE("an editor sets breakpoints, steps, and opens values") {
    const std::string path = KI_SOURCE_DIR "/tests/debugger/values.cl";
    Editor editor;
    editor.launch(path, {"--arg", "scale=4"});
    Json placed =
        editor.ask("setBreakpoints",
                   {{"source", {{"path", path}}},
                    {"breakpoints", {{{"line", 27}, {"condition", "lid == 2"}}, {{"line", 99}}}}})["breakpoints"];
    CHECK(placed[0]["verified"] == true);
    CHECK(placed[1]["verified"] == false);
    editor.ask("configurationDone");
    CHECK(editor.event("stopped")["threadId"] == 3);

    Json rest = editor.variable(editor.local(3, "own"), "rest");
    CHECK(rest["type"] == "short[3]");
    CHECK(editor.variable(rest, "[2]")["value"] == "6");
    CHECK(editor.variable(editor.local(3, "colour"), "z")["value"] == "4");
    CHECK(editor.local(3, "late")["value"] == "<unset>");

    const auto line_after = [&](const char* motion) {
        editor.ask(motion, {{"threadId", 3}});
        CHECK(editor.event("stopped")["reason"] == "step");
        return editor.frame(3)["line"];
    };
    editor.ask("setBreakpoints", {{"source", {{"path", path}}}, {"breakpoints", Json::array()}});
    CHECK(line_after("stepIn") == 7);
    CHECK(editor.ask("evaluate", {{"expression", "total + lid"}, {"frameId", editor.frame(3, 1)["id"]}})["result"] ==
          "12");
    CHECK(line_after("stepOut") == 28);
    CHECK(line_after("stepBack") == 7);
    CHECK(editor.request("evaluate", {{"expression", "nothing"}})["success"] == false);
    CHECK(editor.request("variables", {{"variablesReference", 999}})["success"] == false);
    CHECK(editor.request("stackTrace", {{"threadId", "one"}})["success"] == false);
    CHECK(editor.request("disassemble", Json::object())["success"] == false);
    editor.ask("continue", {{"threadId", 3}});
    CHECK(editor.event("exited")["exitCode"] == 0);
    editor.event("terminated");
}

TEST_CASE("an editor pauses a kernel that hangs, and is told of one that does not compile") {
    const Folder folder;
    Editor editor;
    CHECK(has(editor.request("launch", {{"program", folder.write("bad.cl", "kernel void k() { oops; }")}})["message"],
              "oops"));
    editor.launch(folder.write("hang.cl", "kernel void k() {\nfor (uint n = 0; n != 1; n += 2) {}\n}"),
                  {"--groups", "1", "--group-size", "2"});
    editor.ask("configurationDone");
    editor.ask("pause", {{"threadId", editor.ask("threads")["threads"][0]["id"]}});
    CHECK(editor.event("stopped")["reason"] == "pause");
    CHECK(editor.frame(1)["line"] == 2);
    editor.ask("continue", {{"threadId", 1}});
    editor.ask("disconnect");
}

TEST_CASE("an editor gets columns in UTF-16 units, and all of a long array") {
    const Folder folder;
    Editor editor;
    editor.launch(
        folder.write(
            "k.cl",
            "kernel void k() { local int many[1500];\n/*\u00e9\U0001F600*/ many[get_local_id(0) + 1500] = 1; }"),
        {"--groups", "1", "--group-size", "1"});
    editor.ask("configurationDone");
    editor.event("stopped");
    CHECK(editor.frame(1)["column"] == 9);
    const Json reference = editor.local(1, "many")["variablesReference"];
    CHECK(editor.ask("variables", {{"variablesReference", reference}})["variables"].size() == 1500);
    CHECK(editor.ask("variables", {{"variablesReference", reference}, {"start", 200}, {"count", 1200}})["variables"]
              .size() == 1200);
}

TEST_CASE("without debugging, a kernel runs past its breakpoints and findings") {
    Editor editor;
    const std::string program = KI_SOURCE_DIR "/examples/early_return.cl";
    editor.ask("launch", {{"program", program}, {"noDebug", true}, {"stopOnEntry", true}});
    CHECK(editor.ask("setBreakpoints", {{"source", {{"path", program}}},
                                        {"breakpoints", {{{"line", 9}}}}})["breakpoints"][0]["verified"] == false);
    editor.ask("configurationDone");
    CHECK(editor.event("exited")["exitCode"] == 1);
    CHECK(has(editor.output, "barrier-divergence"));
}

TEST_CASE("the adapter refuses input that is not in its protocol") {
    for (const char* input : {"run\n", "Content-Length: 2\r\n\r\n[]", "Content-Length: 99999999999\r\n\r\n"}) {
        const support::ProcessResult result = support::run({{KI_EMU_PROGRAM, "debug", "--dap"}, input});
        CHECK(result.exit_status == 2);
        CHECK(result.errors.starts_with("error: "));
    }
}

} // namespace ki::test

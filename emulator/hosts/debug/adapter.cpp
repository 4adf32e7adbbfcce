#include "hosts/debug/adapter.hpp"

#include "hosts/debug/channel.hpp"
#include "hosts/debug/console.hpp"
#include "hosts/debug/explain.hpp"
#include "report/json.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <filesystem>

namespace ki::debug {
namespace {

using Motion = Session::Motion;

/// A frame's id is its item and its depth.
constexpr std::uint32_t frames_per_item = 1024;

class Adapter {
public:
    Adapter(std::istream& input, std::ostream& output, const Loader& load) : m_channel(input, output), m_load(load) {}
    Adapter(const Adapter&) = delete;
    Adapter& operator=(const Adapter&) = delete;
    ~Adapter() { m_channel.set_interrupt({}); }

    void serve() {
        while (const std::optional<Json> request = m_channel.receive()) {
            const std::string command = request->value("command", "");
            Json response = response_to(*request);
            try {
                if (Json body = answer(command, request->value("arguments", Json::object())); !body.is_null())
                    response["body"] = std::move(body);
            } catch (const std::exception& error) {
                response.update({{"success", false}, {"message", error.what()}});
                response["body"]["error"] = {{"id", 1}, {"format", "{text}"}, {"variables", {{"text", error.what()}}}};
                m_then = nullptr;
            }
            m_channel.send(std::move(response));
            if (command == "disconnect") return;
            try {
                if (m_then) std::exchange(m_then, nullptr)();
            } catch (const std::exception& error) {
                say("stderr", fmt::format("error: {}\n", error.what()));
                if (m_session->has_started()) announce({});
                else tell("terminated");
            }
        }
    }

private:
    /// What a variablesReference stands for: the variables of a frame, or the parts of a value.
    struct Container {
        std::uint32_t item = 0;
        std::size_t frame = 0;
        std::optional<Value> value;
    };

    Json answer(const std::string& command, const Json& arguments) {
        static const std::map<std::string_view, Json (Adapter::*)(const Json&)> handlers{
            {"launch", &Adapter::launch},
            {"setBreakpoints", &Adapter::set_breakpoints},
            {"setFunctionBreakpoints", &Adapter::set_breakpoints},
            {"threads", &Adapter::threads},
            {"stackTrace", &Adapter::stack_trace},
            {"scopes", &Adapter::scopes},
            {"variables", &Adapter::variables},
            {"evaluate", &Adapter::evaluate},
            {"exceptionInfo", &Adapter::exception_info},
            {"source", &Adapter::source}};
        static const std::map<std::string_view, std::function<Stop(Session&)>> motions{
            {"continue", [](Session& s) { return s.move(Motion::Continue); }},
            {"next", [](Session& s) { return s.move(Motion::Next); }},
            {"stepIn", [](Session& s) { return s.move(Motion::Step); }},
            {"stepOut", [](Session& s) { return s.move(Motion::Finish); }},
            {"stepBack", [](Session& s) { return s.go_back(Session::Past::Line); }},
            {"reverseContinue", [](Session& s) {
                 return s.go_back(s.has_parted_before() ? Session::Past::Branch : Session::Past::Barrier);
             }}};
        if (const auto handler = handlers.find(command); handler != handlers.end())
            return (this->*handler->second)(arguments);
        if (const auto motion = motions.find(command); motion != motions.end()) {
            session().select(arguments.value("threadId", session().item() + 1) - 1);
            m_then = [this, motion] { report(motion->second(session())); };
            return {{"allThreadsContinued", true}};
        }
        if (command == "initialize") {
            if (arguments.value("pathFormat", "path") != "path") throw Unsupported("paths as URIs are not supported");
            m_shows_types = arguments.value("supportsVariableType", false);
            m_first_line = arguments.value("linesStartAt1", true) ? 1 : 0;
            m_first_column = arguments.value("columnsStartAt1", true) ? 1 : 0;
            return {{"supportsConfigurationDoneRequest", true}, {"supportsConditionalBreakpoints", true},
                    {"supportsFunctionBreakpoints", true},      {"supportsEvaluateForHovers", true},
                    {"supportsExceptionInfoRequest", true},     {"supportsStepBack", true}};
        }
        if (command == "configurationDone")
            m_then = [this, &started = session()] { report(started.run(m_stops_on_entry)); };
        // The channel has acted on a pause, and findings always stop.
        else if (command != "pause" && command != "disconnect" && command != "setExceptionBreakpoints")
            throw Unsupported(fmt::format("the request '{}' is not supported", command));
        return nullptr;
    }

    Session& session() {
        if (!m_session) throw BadInput("no kernel is launched");
        return *m_session;
    }

    void tell(const char* event, Json body = Json::object()) {
        m_channel.send({{"type", "event"}, {"event", event}, {"body", std::move(body)}});
    }
    void say(const char* category, const std::string& text) {
        if (!text.empty()) tell("output", {{"category", category}, {"output", text}});
    }

    // ---- Running

    Json launch(const Json& arguments) {
        if (m_session) throw BadInput("a kernel is launched already");
        if (arguments.contains("cwd")) std::filesystem::current_path(arguments["cwd"].get<std::string>());
        auto words = arguments.value("args", std::vector<std::string>());
        if (arguments.contains("program")) words.insert(words.begin(), arguments["program"].get<std::string>());
        m_is_debugging = !arguments.value("noDebug", false);
        m_stops_on_entry = m_is_debugging && arguments.value("stopOnEntry", false);
        m_session.emplace(m_load(words), [this](const std::string& text) { say("stdout", text); });
        m_console.emplace(*m_session, [this](const std::string& text) { m_written += text; }, false);
        m_channel.set_interrupt([this] { m_session->interrupt(); });
        // Breakpoints can be placed only now.
        m_then = [this] { tell("initialized"); };
        return nullptr;
    }

    void report(Stop stop) {
        say("console", m_console->describe(stop));
        while (!m_is_debugging && stop.reason == Stop::Reason::Finding) {
            stop = session().move(Motion::Continue);
            say("console", m_console->describe(stop));
        }
        announce(stop);
    }

    void announce(const Stop& stop) {
        // The response to a pause must come before its event.
        while (const std::optional<Json> pause = m_channel.take_pause()) m_channel.send(response_to(*pause));
        m_containers.clear();
        m_stop = stop;
        if (stop.reason == Stop::Reason::End) {
            tell("exited", {{"exitCode", session().has_found_any() ? 1 : 0}});
            tell("terminated");
            return;
        }
        constexpr std::array reasons{"step", "breakpoint", "data breakpoint", "exception", "pause"};
        Json body{{"reason", std::exchange(m_stops_on_entry, false) && stop.reason == Stop::Reason::Step
                                 ? "entry"
                                 : reasons.at(static_cast<std::size_t>(stop.reason))},
                  {"threadId", session().item() + 1},
                  {"allThreadsStopped", true}};
        if (stop.reason == Stop::Reason::Breakpoint) body["hitBreakpointIds"] = {stop.trap};
        if (!stop.findings.empty())
            body.update({{"description", stop.findings[0].message}, {"text", name(stop.findings[0].kind)}});
        tell("stopped", std::move(body));
    }

    /// A request replaces those of its file, or all that are by function.
    Json set_breakpoints(const Json& arguments) {
        const Json file = arguments.value("source", Json::object());
        std::string path = file.value("path", "");
        if (const std::size_t reference = file.value("sourceReference", 0U); reference != 0)
            path = session().subject().program.files.at(reference - 1).path;
        for (const unsigned number : std::exchange(m_breakpoints[path], {})) session().traps().erase(number);
        Json results = Json::array();
        for (const Json& wanted : arguments.value("breakpoints", Json::array())) {
            try {
                if (!m_is_debugging) throw BadInput("the kernel runs without debugging");
                const std::string place =
                    wanted.contains("name")
                        ? wanted["name"].get<std::string>()
                        : fmt::format("{}:{}", path, wanted.at("line").get<std::int64_t>() + 1 - m_first_line);
                const unsigned number =
                    m_breakpoints[path].emplace_back(session().add_breakpoint(place, wanted.value("condition", "")));
                results.push_back({{"id", number},
                                   {"verified", true},
                                   {"line", session().traps().at(number).line - 1 + m_first_line}});
            } catch (const BadInput& error) {
                results.push_back({{"verified", false}, {"message", error.what()}});
            }
        }
        return {{"breakpoints", std::move(results)}};
    }

    // ---- Looking

    Json threads(const Json& /*arguments*/) {
        if (!m_session || !m_session->has_started()) return {{"threads", Json::array()}};
        Json list(session().stepper().group().items(), nullptr);
        const report::DiagnosticBuilder names = session().names();
        for (findings::Party party : session().stepper().parties()) {
            for (const std::uint32_t item : std::exchange(party.items, {0}))
                list[item] = {{"id", item + 1},
                              {"name", fmt::format("{} of {} {}", names.name({item}), names.group_name(),
                                                   activity_of(session(), party))}};
        }
        return {{"threads", std::move(list)}};
    }

    /// The text of a capture or of a module's listing is in no file.
    Json source_of(std::uint32_t index) {
        const ir::SourceFile& file = session().subject().program.files[index];
        Json source{{"name", std::filesystem::path(file.path).filename().string()}};
        std::error_code ignored;
        if (!file.is_listing && std::filesystem::is_regular_file(file.path, ignored))
            source["path"] = std::filesystem::absolute(file.path).lexically_normal().string();
        else source["sourceReference"] = index + 1;
        return source;
    }

    /// From 0.
    std::size_t utf16_column(const ir::Site& site) {
        std::vector<std::string_view>& lines = m_lines[site.file];
        if (lines.empty()) lines = support::lines_of(session().subject().program.files[site.file].text);
        const std::string line(site.line - 1 < lines.size() ? lines[site.line - 1] : "");
        return ki::report::utf16_span({.column = site.column, .source_line = line}).begin;
    }

    Json source(const Json& arguments) {
        const std::size_t reference = arguments.at("sourceReference");
        return {{"content", session().subject().program.files.at(reference - 1).text}};
    }

    Json stack_trace(const Json& arguments) {
        const std::uint32_t item = arguments.at("threadId").get<std::uint32_t>() - 1;
        if (item >= session().stepper().group().items()) throw BadInput("the group has no such item");
        const std::vector<Position> frames = session().frames(item);
        Json list = Json::array();
        const std::size_t levels = arguments.value("levels", 0U);
        for (std::size_t depth = arguments.value("startFrame", 0U);
             depth < frames.size() && (levels == 0 || list.size() < levels); ++depth) {
            const ir::Site& site = session().subject().kernel.sites[frames[depth].site];
            list.push_back({{"id", (item * frames_per_item) + depth + 1},
                            {"name", site.function},
                            {"source", source_of(site.file)},
                            {"line", site.line - 1 + m_first_line},
                            {"column", utf16_column(site) + m_first_column}});
        }
        return {{"stackFrames", std::move(list)}, {"totalFrames", frames.size()}};
    }

    Container frame_of(const Json& arguments) {
        if (!arguments.contains("frameId")) return {session().item(), session().frame()};
        const std::uint32_t id = arguments["frameId"].get<std::uint32_t>() - 1;
        const Container frame{id / frames_per_item, id % frames_per_item};
        if (frame.item >= session().stepper().group().items() || frame.frame >= session().frames(frame.item).size())
            throw BadInput("there is no such frame");
        return frame;
    }

    std::size_t keep(Container container) {
        m_containers.push_back(std::move(container));
        return m_containers.size();
    }

    Json scopes(const Json& arguments) {
        return {{"scopes",
                 {{{"name", "Variables"},
                   {"presentationHint", "locals"},
                   {"variablesReference", keep(frame_of(arguments))},
                   {"expensive", false}}}}};
    }

    /// The fields that a variable and the result of an expression share; `key` is that of the text.
    Json describe(Container place, const char* key, const std::function<Value()>& find) {
        const Evaluator evaluator = session().evaluator(place.item, place.frame);
        Json entry{{key, unset_text}, {"variablesReference", 0}};
        try {
            const Value& value = place.value.emplace(find());
            const Type& type = evaluator.type_of(value);
            entry[key] = evaluator.text(value);
            if (m_shows_types) entry["type"] = evaluator.types().name(value.type);
            if (type.kind == Type::Kind::Array) entry["indexedVariables"] = type.count;
            if (type.count > 0 || !type.members.empty() ||
                (type.kind == Type::Kind::Pointer && evaluator.number(value).bits != 0))
                entry["variablesReference"] = keep(place);
        } catch (const Unset&) { // NOLINT(bugprone-empty-catch): it is shown as such
        }
        return entry;
    }

    Json variables(const Json& arguments) {
        const std::size_t reference = arguments.at("variablesReference");
        if (reference - 1 >= m_containers.size()) throw BadInput("the reference is from before the last stop");
        const Container place = m_containers[reference - 1];
        const Evaluator evaluator = session().evaluator(place.item, place.frame);
        Json list = Json::array();
        const bool is_array = place.value && evaluator.type_of(*place.value).kind == Type::Kind::Array;
        if (arguments.value("filter", "") == (is_array ? "named" : "indexed")) return {{"variables", std::move(list)}};
        const auto add = [&](const std::string& name, const std::function<Value()>& find) {
            try {
                list.push_back(describe(place, "value", find));
            } catch (const BadInput& error) {
                list.push_back({{"value", fmt::format("<{}>", error.what())}, {"variablesReference", 0}});
            }
            list.back()["name"] = name;
        };
        if (!place.value) {
            for (const std::uint32_t id : evaluator.variables())
                add(session().subject().kernel.debug.variables[id].name, [&] { return evaluator.variable(id); });
            return {{"variables", std::move(list)}};
        }
        const Type& type = evaluator.type_of(*place.value);
        for (const Type::Member& member : type.members)
            add(member.name.empty() ? evaluator.types().name(member.type) : member.name,
                [&] { return evaluator.member(*place.value, member); });
        const std::uint64_t first = arguments.value("start", 0U);
        const std::uint64_t wanted = arguments.value("count", 0U);
        const std::uint64_t count = type.kind == Type::Kind::Pointer ? 1 : type.count;
        const std::uint64_t end = wanted == 0 ? count : std::min(count, first + wanted);
        for (std::uint64_t i = first; i < end; ++i)
            add(type.kind == Type::Kind::Vector ? Values::component_name(type, i) : fmt::format("[{}]", i),
                [&] { return evaluator.element(*place.value, static_cast<std::int64_t>(i)); });
        return {{"variables", std::move(list)}};
    }

    /// In the debug console, a line that starts with a command's full name is that command.
    Json evaluate(const Json& arguments) {
        const std::string text(support::trim(arguments.at("expression").get_ref<const std::string&>()));
        const Container place = frame_of(arguments);
        if (arguments.value("context", "") == "repl" &&
            std::ranges::count(Console::command_names(), text.substr(0, text.find_first_of(" /"))) > 0) {
            if (session().has_started()) session().select(place.item, place.frame);
            m_written.clear();
            if (std::optional<Stop> stop = m_console->execute(text)) m_then = [this, stop] { announce(*stop); };
            return {{"result", m_written.substr(0, m_written.find_last_not_of('\n') + 1)}, {"variablesReference", 0}};
        }
        return describe(place, "result",
                        [&] { return session().evaluator(place.item, place.frame).evaluate(parse_expression(text)); });
    }

    Json exception_info(const Json& /*arguments*/) {
        if (m_stop.findings.empty()) throw BadInput("this stop is at no finding");
        const findings::Diagnostic& finding = m_stop.findings[0];
        const bool is_about_paths = finding.kind == findings::Kind::BarrierDivergence ||
                                    finding.kind == findings::Kind::CollectiveDivergence ||
                                    finding.kind == findings::Kind::Deadlock;
        return {{"exceptionId", name(finding.kind)},
                {"description", finding.message + (is_about_paths ? "\n" + explain_parting(session()) : "")},
                {"breakMode", "always"}};
    }

    Channel m_channel;
    const Loader& m_load;
    std::optional<Session> m_session;
    std::optional<Console> m_console;
    std::string m_written; ///< By the console.
    std::function<void()> m_then; ///< What follows the response.
    Stop m_stop;
    std::vector<Container> m_containers;
    std::map<std::string, std::vector<unsigned>> m_breakpoints;
    std::map<std::uint32_t, std::vector<std::string_view>> m_lines; ///< By the number of their file.
    std::uint32_t m_first_line = 1;
    std::uint32_t m_first_column = 1;
    bool m_shows_types = false;
    bool m_is_debugging = true;
    bool m_stops_on_entry = false;
};

} // namespace

void serve_adapter(std::istream& input, std::ostream& output, const Loader& load) {
    Adapter(input, output, load).serve();
}

} // namespace ki::debug

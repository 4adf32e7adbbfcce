#include "support.hpp"

#include "exec/native/program.hpp"
#include "exec/simd/isa.hpp"
#include "session/arguments/scalars.hpp"
#include "support/files.hpp"

namespace ki::test {

namespace fs = std::filesystem;

std::vector<runtime::Settings> all_settings() {
    std::vector<runtime::Settings> settings{{runtime::EngineKind::Fiber, "", 1}};
    for (const simd::Isa& isa : simd::instruction_sets())
        if (isa.is_available) settings.push_back({runtime::EngineKind::Simd, std::string(isa.name), 3});
    return settings;
}

std::vector<runtime::Settings> native_settings() {
    std::vector<runtime::Settings> settings;
    for (const simd::Isa& isa : simd::instruction_sets())
        if (isa.is_available && native::Target::of(isa.name).register_size != 0)
            settings.push_back({runtime::EngineKind::Native, std::string(isa.name), 3});
    return settings;
}

std::string describe(const runtime::Settings& settings) {
    return std::string(name(settings.engine)) + " " + settings.isa;
}

std::uint32_t setting(const char* name, std::uint32_t otherwise) {
    const char* text = std::getenv(name);
    return text == nullptr ? otherwise : static_cast<std::uint32_t>(std::stoul(text));
}

session::Options options_for(const std::string& source, const std::string& options, const runtime::Settings& settings) {
    session::Options parsed{.request = {.path = "test.cl", .source = source}, .settings = settings, .timeout = 120};
    session::apply_options(parsed, session::parse_options(options), {});
    return parsed;
}

session::Result run(const std::string& source, const std::string& options, const runtime::Settings& settings) {
    session::Result result;
    session::catch_errors(result, [&] { result = session::run(options_for(source, options, settings)); });
    return result;
}

std::string printed(const session::Result& result, std::size_t index) {
    if (index >= result.printed.size()) return "nothing printed: " + result.error;
    const session::Buffer& buffer = *result.printed[index].second;
    std::string text;
    for (std::uint64_t i = 0; i < buffer.scalars(); ++i)
        text += (i == 0 ? "" : ",") + ops::format_scalar(buffer.cell(i).type, buffer.cell(i).get());
    return text;
}

support::ProcessResult ki_emu(std::vector<std::string> arguments, std::vector<std::string> environment) {
    arguments.insert(arguments.begin(), KI_EMU_PROGRAM);
    return support::run({.command = std::move(arguments), .environment = std::move(environment)});
}

std::string pinned_text(const std::filesystem::path& path, const std::string& actual) {
    if (std::getenv("KI_UPDATE_REPORTS") != nullptr) {
        if (actual.empty()) std::filesystem::remove(path);
        else support::write_file(path, actual);
    }
    return std::filesystem::exists(path) ? support::read_file(path, std::string::npos) : "";
}

std::string error_of(const std::function<void()>& action) {
    session::Result result;
    session::catch_errors(result, action);
    return result.error;
}

std::string Folder::write(const std::string& name, const std::string& contents) const {
    fs::create_directories((m_folder.path() / name).parent_path());
    support::write_file(path(name), contents);
    return path(name);
}

} // namespace ki::test

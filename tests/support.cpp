#include "support.hpp"

#include "ki-emu/scalars.hpp"
#include "runtime/files.hpp"
#include "simd/isa.hpp"

namespace ki::test {

namespace fs = std::filesystem;

std::vector<runtime::Settings> all_settings() {
    std::vector<runtime::Settings> settings{{runtime::EngineKind::Fiber, "", 1}};
    for (const simd::Isa& isa : simd::instruction_sets())
        if (isa.is_available) settings.push_back({runtime::EngineKind::Simd, std::string(isa.name), 3});
    return settings;
}

std::string describe(const runtime::Settings& settings) {
    return std::string(name(settings.engine)) + " " + settings.isa;
}

std::uint32_t setting(const char* name, std::uint32_t otherwise) {
    const char* text = std::getenv(name);
    return text == nullptr ? otherwise : static_cast<std::uint32_t>(std::stoul(text));
}

cli::Options options_for(const std::string& source, const std::string& options, const runtime::Settings& settings) {
    cli::Options parsed{.request = {.path = "test.cl", .source = source}, .settings = settings, .timeout = 120};
    cli::apply_options(parsed, cli::parse_options(options), {});
    return parsed;
}

cli::Result run(const std::string& source, const std::string& options, const runtime::Settings& settings) {
    cli::Result result;
    cli::catch_errors(result, [&] { result = cli::run(options_for(source, options, settings)); });
    return result;
}

std::string printed(const cli::Result& result, std::size_t index) {
    if (index >= result.printed.size()) return "nothing printed: " + result.error;
    const cli::Buffer& buffer = *result.printed[index].second;
    std::string text;
    for (std::uint64_t i = 0; i < buffer.scalars(); ++i)
        text += (i == 0 ? "" : ",") + cli::format_scalar(buffer.cell(i).type, buffer.cell(i).get());
    return text;
}

runtime::ProcessResult ki_emu(std::vector<std::string> arguments, std::vector<std::string> environment) {
    arguments.insert(arguments.begin(), KI_EMU_PROGRAM);
    return runtime::run({.command = std::move(arguments), .environment = std::move(environment)});
}

std::string pinned_text(const std::filesystem::path& path, const std::string& actual) {
    if (std::getenv("KI_UPDATE_REPORTS") != nullptr) {
        if (actual.empty()) std::filesystem::remove(path);
        else runtime::write_file(path, actual);
    }
    return std::filesystem::exists(path) ? runtime::read_file(path, std::string::npos) : "";
}

std::string error_of(const std::function<void()>& action) {
    cli::Result result;
    cli::catch_errors(result, action);
    return result.error;
}

std::string Folder::write(const std::string& name, const std::string& contents) const {
    fs::create_directories((m_folder.path() / name).parent_path());
    runtime::write_file(path(name), contents);
    return path(name);
}

} // namespace ki::test

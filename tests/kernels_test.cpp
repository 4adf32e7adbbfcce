// Each file under tests/kernels is a test, annotated as for `ki-emu test`. Its reports and printing are pinned in a
// .txt file beside it, which a run with KI_UPDATE_REPORTS=1 rewrites.
#include "ki-emu/output.hpp"
#include "ki-emu/suite.hpp"
#include "support.hpp"

namespace ki::test {

namespace fs = std::filesystem;

TEST_CASE("kernels give their verdicts, results and pinned reports on every engine") {
    const fs::path before = fs::current_path();
    fs::current_path(KI_SOURCE_DIR "/tests/kernels");
    std::vector<runtime::Settings> engines = all_settings();
    std::ranges::copy(native_settings(), std::back_inserter(engines));
    for (const std::string& found : cli::find_cases({"."})) {
        const std::string path = fs::path(found).lexically_normal();
        session::Options options = cli::load_case(path, {});
        std::optional<std::string> pinned;
        for (const runtime::Settings& settings : engines) {
            INFO(path << " on " << describe(settings));
            options.settings = {settings.engine, settings.isa, settings.threads, options.settings.checks};
            session::Result result = session::run(options);
            for (findings::Diagnostic& finding : result.findings) finding.notes.pop_back(); // It names the engine.
            const std::string text = result.output + cli::reports_text(result, false);
            if (!pinned) pinned = pinned_text(fs::path(path).replace_extension(".txt"), text);
            INFO(text);
            CHECK(cli::judge_case(options.comments, result).empty());
            CHECK(result.error == std::string());
            CHECK(text == *pinned);
            if (settings.engine == runtime::EngineKind::Native) continue;

            options.settings.seed = 1 + path.size();
            options.data_seed = 0;
            const session::Result shuffled = session::run(options);
            INFO("with seed " << options.settings.seed << ":\n" << cli::reports_text(shuffled, false));
            CHECK(cli::judge_case(options.comments, shuffled) == std::string());
        }
    }
    fs::current_path(before);
}

} // namespace ki::test

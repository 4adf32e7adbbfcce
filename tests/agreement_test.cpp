// The engines agree. KI_FIRST_SEED and KI_SEEDS choose other kernels, and more of them.
#include "generator.hpp"
#include "ki-emu/output.hpp"
#include "support.hpp"

#include <map>

namespace ki::test {
namespace {

/// All that a user sees.
std::string everything(session::Result result, const std::string& source) {
    // Sub-groups that meet inside a loop made of gotos leave lock step, and the parting branch is then not one for all.
    const bool has_one_parting = !has(source, "goto") || !has(source, "sub_group_reduce");
    for (findings::Diagnostic& finding : result.findings) {
        finding.notes.pop_back(); // It names the engine.
        if (!has_one_parting)
            std::erase_if(finding.labels,
                          [](const findings::Label& label) { return label.text.starts_with("they part"); });
    }
    return cli::reports_text(result, false) + result.output + "\n" + printed(result, 0) + "\n" + printed(result, 1);
}

/// Requires that all engines agree on the kernel of this seed, and returns the kind of its first finding, or
/// "native" if native code has run it.
std::string agreed_verdict(std::uint32_t seed, const std::vector<runtime::Settings>& engines = all_settings()) {
    const GeneratedKernel kernel = generate_kernel(seed);
    const std::string source = generator_prelude() + kernel.source;
    INFO(source << "// run: " << kernel.options);
    std::optional<std::string> reference;
    std::string verdict;
    for (runtime::Settings settings : engines) {
        // The checkers' steps keep those of the kernel from being combined.
        if (seed % 2 == 1) settings.checks = {false, false};
        INFO(describe(settings));
        // The second launch of native code leaves out what the first has proved.
        const bool is_repeated = settings.engine == runtime::EngineKind::Native && seed % 4 >= 2;
        const session::Result result = run(source, kernel.options + (is_repeated ? " --repeat 2" : ""), settings);
        REQUIRE(result.error == std::string());
        if (reference) {
            REQUIRE(everything(result, source) == *reference);
        } else {
            reference = everything(result, source);
            verdict = result.findings.empty() ? "clean" : name(result.findings[0].kind);
        }
        if (result.is_native) verdict = "native";
    }
    return verdict;
}

} // namespace

TEST_CASE("the engines name the same branches when a shuffle follows a stuck collective") {
    CHECK(agreed_verdict(220836) != "clean");
}

TEST_CASE("the engines agree on the results and reports of generated kernels") {
    const std::uint32_t first = setting("KI_FIRST_SEED", 0);
    const std::uint32_t count = setting("KI_SEEDS", 300);
    std::map<std::string, std::uint32_t> verdicts;
    for (std::uint32_t seed = first; seed < first + count; ++seed) ++verdicts[agreed_verdict(seed)];
    // Otherwise the generator has stopped testing something.
    CHECK(verdicts["clean"] >= count / 3);
    CHECK(verdicts["barrier-divergence"] >= count / 20);
    CHECK(verdicts["out-of-bounds"] >= count / 100);
}

TEST_CASE("the engines agree with native code on generated kernels") {
    std::vector<runtime::Settings> engines = native_settings();
    if (engines.empty()) return;
    engines.insert(engines.begin(), all_settings()[0]);
    const std::uint32_t first = setting("KI_FIRST_SEED", 0);
    const std::uint32_t count = setting("KI_SEEDS", 100);
    std::uint32_t native = 0;
    for (std::uint32_t seed = first; seed < first + count; ++seed)
        native += agreed_verdict(seed, engines) == "native" ? 1 : 0;
    CHECK(native >= count / 4);
}

} // namespace ki::test

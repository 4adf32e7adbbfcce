// --report: the page as headless Chromium shows it.
#include "support.hpp"

#include <nlohmann/json.hpp>

using namespace ki;
using namespace ki::test;

namespace {

using Json = nlohmann::json;
using Texts = std::vector<std::string>;

/// The report of a kernel with a `// run:` comment.
class Page {
public:
    explicit Page(const std::string& source, Texts words = {}, const std::string& name = "k.cl") {
        words.insert(words.begin(), {"run", m_folder.write(name, source), "--report", m_folder.path("page.html")});
        exit_status = ki_emu(words).exit_status;
        html = support::read_file(m_folder.path("page.html"), std::string::npos);
    }

    /// The value of a JavaScript expression in the browser, once `action` has had its effect.
    Json evaluate(const std::string& expression, const std::string& action = "") const {
        const std::string probe = R"(<script>
            const all = (selector) => [...document.querySelectorAll(selector)];
            const texts = (selector) => all(selector).map((element) => element.textContent);
            const click = (element) => element.dispatchEvent(new MouseEvent("click", {bubbles: true}));
            )" + action + R"(;
            setTimeout(() => { document.documentElement.textContent = "@@" + encodeURIComponent(JSON.stringify()" +
                                  expression + R"()) + "@@"; }, 100);
            </script>)";
        const support::ProcessResult result =
            support::run({.command = {"chromium", "--headless", "--no-sandbox", "--disable-gpu",
                                      "--disable-background-networking", "--window-size=1200,900",
                                      "--virtual-time-budget=1000", "--user-data-dir=" + m_folder.path("browser"),
                                      "--dump-dom", m_folder.write("probed.html", html + probe)}});
        INFO(result.errors);
        REQUIRE(has(result.output, "<html lang=\"en\">@@"));
        std::string text;
        for (std::size_t i = result.output.find("@@") + 2; result.output.at(i) != '@'; ++i) {
            const bool is_encoded = result.output[i] == '%';
            text += is_encoded ? static_cast<char>(std::stoi(result.output.substr(i + 1, 2), nullptr, 16))
                               : result.output[i];
            i += is_encoded ? 2 : 0;
        }
        return Json::parse(text);
    }

    int exit_status = 0;
    std::string html;

private:
    Folder m_folder;
};

const std::string ragged = R"(// run: --groups 100 --group-size 8
kernel void k() {
    for (int i = 0; i < 50; ++i) {
        if (i == 40 && get_group_id(0) % 10 == 3 && get_local_id(0) > get_group_id(0) / 50) return;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
})";

} // namespace

TEST_CASE("the page shows a divergence after the barriers that were passed, and a click chooses another group") {
    const Page page(ragged);
    CHECK(page.exit_status == 1);
    const Json shown = page.evaluate(R"([texts(".caption > :first-child"), texts(".map h3"), texts("mark.red"),
                                         all(".plot .solid.red").length, all(".plot .solid.blue").length])");
    CHECK(shown[0] == Texts{"start", "#1 barrier line 5", "#2 barrier line 5", "36 more barriers", "#39 barrier line 5",
                            "#40 barrier line 5", "true for items 1-7", "items 1-7 left the kernel",
                            "item 0 waits here in iteration 41"});
    CHECK(shown[1] == Texts{"10 of 100 groups affected"});
    CHECK(shown[2] == Texts{"barrier(CLK_LOCAL_MEM_FENCE)"});
    CHECK(shown[3] == 1);
    CHECK(shown[4] == 7);

    const Json other =
        page.evaluate(R"([texts(".timeline h3")[0], texts(".label.red")])", R"(click(all(".affected").at(-1)))");
    CHECK(has(other[0], "group (93,0,0)"));
    CHECK(other[1] == Texts{"items 0-1 wait here in iteration 41"});
}

TEST_CASE("the page's pictures are the same on each engine, with any threads and in any order of groups") {
    const auto pictures = [](const std::string& options, const runtime::Settings& settings) {
        const session::Result result = run(ragged, "--groups 1000 --group-size 32 " + options, settings);
        REQUIRE(result.findings.size() == 1);
        return result.findings[0].picture;
    };
    const std::string reference = pictures("--report unwritten.html", {});
    CHECK(Json::parse(reference)["timelines"].size() == 32);
    for (const runtime::Settings& settings : all_settings()) {
        CHECK(pictures("--report unwritten.html", settings) == reference);
        CHECK(pictures("--report unwritten.html --seed 5", settings) == reference);
    }
    CHECK(pictures("", {}).empty());
}

TEST_CASE("the page puts each side of a race between the right barriers, and shows both in the close-up") {
    const Page page(R"(// run: --group-size 1024 --arg out=zeros:1
kernel void k(global int *out) {
    local int cell;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 900) cell = 1;
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (get_local_id(0) == 13) *out = cell;
    barrier(CLK_LOCAL_MEM_FENCE);
})");
    const Json shown =
        page.evaluate(R"([texts(".caption > :first-child"), texts(".close-up .access"), all(".link").length])");
    CHECK(shown[0] == Texts{"start", "#1 barrier line 4", "item 900 writes", "#2 barrier line 6", "item 13 reads",
                            "#3 barrier line 8", "no further barrier is passed"});
    CHECK(shown[1] == Texts{"W", "R"});
    CHECK(shown[2] == 2);
}

TEST_CASE("the page stays small with a million groups, and shows a single one that is affected") {
    const Page page(R"(// run: --groups 1000,1000 --group-size 2,1 --arg out=zeros:1 --check basic
kernel void k(global int *out) {
    if (get_global_id(0) == 1401 && get_global_id(1) == 250) out[1] = 1;
    if (get_local_id(0) == 0) barrier(CLK_LOCAL_MEM_FENCE);
})");
    CHECK(page.html.size() < 200'000);
    const std::string map = R"([texts(".map h3")[0], all(".affected").length, texts(".timeline h3")[0]])";
    const Json few = page.evaluate(map, R"(click(all("nav a").find((a) => a.textContent.includes("out-of-bounds"))))");
    CHECK(few[0] == "1 of 1,000,000 groups affected");
    CHECK(few[1] == 1);
    CHECK(has(few[2], "group (700,250,0)"));
    const Json many = page.evaluate(map, R"(click(all("nav a").find((a) => a.textContent.includes("divergence"))))");
    CHECK(many[0] == "1,000,000 of 1,000,000 groups affected");
    CHECK(many[1] == 63 * 63);
}

TEST_CASE("source text and file names stay text in the page") {
    const Texts lines{"// run: --group-size 1 --arg a=0 --profile",
                      "// </script><script>document.title = 'run'</script> <!-- <script> &amp;",
                      "kernel void k(global int *a) { /* <img src=x> é😀 */ a[9] = 1; } // -->"};
    const Page page(lines[0] + "\r\n" + lines[1] + "\r" + lines[2] + "\n", {}, "<b>&lt;.cl");
    const Json shown = page.evaluate(R"([texts("article .code"), texts(".profile .code").slice(0, 3), texts("mark.red"),
                                         document.title, all("img, article b").length, texts(".source h3")[0]])");
    CHECK(shown[0] == lines);
    CHECK(shown[1] == lines);
    CHECK(shown[2] == Texts{"a[9]"});
    CHECK(shown[3] == "ki-emu: 1 finding");
    CHECK(shown[4] == 0);
    CHECK(shown[5].get<std::string>().ends_with("/<b>&lt;.cl"));
}

TEST_CASE("the page shows a profile beside the source") {
    const Page page(support::read_file(KI_SOURCE_DIR "/examples/reduce.cl", std::string::npos), {"--profile"});
    CHECK(page.exit_status == 0);
    const Json shown =
        page.evaluate(R"([texts("th").slice(0, 7), texts(".profile tr:nth-child(15) td"), texts(".badge")])");
    CHECK(shown[0] == Texts{"instructions", "lanes active", "barriers", "global read", "global written", "local read",
                            "local written"});
    const Texts cells = shown[1];
    CHECK(Texts(cells.begin() + 1, cells.end() - 1) == Texts{"32%", "", "", "", "2.0 KiB", "1008 B", "14"});
    CHECK(shown[2] == Texts{"clean"});
}

TEST_CASE("a run that fails still writes its page, and a bad name for the page is refused") {
    const Page page("kernel void k() { <oops> }");
    CHECK(page.exit_status == 2);
    CHECK(has(page.evaluate(R"(texts(".error")[0])"), "<oops>"));
    CHECK(has(run(ragged, "--report kernel.cl").error, "must end in .html"));
    CHECK(has(run(ragged, "--report no-such-folder/page.html").error, "no-such-folder"));
}

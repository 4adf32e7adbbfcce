#include "ki-nvcc/arguments.hpp"

#include "ir/cuda.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <regex>

namespace ki::nvcc {
namespace {

using Goal = Arguments::Goal;
using Text = const std::string&;
using Action = std::function<void(Arguments&, Text value)>;

struct Option {
    std::string_view names; ///< Parted by spaces. One letter may have its value attached.
    bool has_value = false;
    Action action;
};

/// Splits at spaces, and with `at_commas` at those too, outside quotes.
Words words_in(std::string_view text, bool at_commas) {
    Words words(1);
    char quote = 0;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const char letter = text[i];
        if (letter == '\\' && i + 1 < text.size()) words.back() += text[++i];
        else if (letter == quote || (quote == 0 && (letter == '"' || letter == '\'')))
            quote = quote == 0 ? letter : '\0';
        else if (quote == 0 && (std::isspace(static_cast<unsigned char>(letter)) != 0 || (at_commas && letter == ',')))
            words.emplace_back();
        else words.back() += letter;
    }
    std::erase(words, "");
    return words;
}

Action aim_at(Goal goal) {
    return [goal](Arguments& all, Text) { all.goal = goal; };
}
Action set(bool Arguments::* member) {
    return [member](Arguments& all, Text) { all.*member = true; };
}
Action keep_in(std::string Arguments::* member) {
    return [member](Arguments& all, Text value) { all.*member = value; };
}

/// Passes the option on, with its value as a word of its own.
Action pass(Words Arguments::* list, const char* option) {
    return [=](Arguments& all, Text value) {
        (all.*list).emplace_back(option);
        if (!value.empty()) (all.*list).push_back(value);
    };
}

/// The same for each value of a list, attached to the option.
Action pass_each(Words Arguments::* list, const char* option) {
    return [=](Arguments& all, Text value) {
        for (const std::string_view one : support::split(value, ',')) (all.*list).push_back(option + std::string(one));
    };
}

void add_architectures(Arguments& all, Text value) {
    static const std::regex named(R"((?:sm|compute|lto)_(\d{2,3}))");
    for (std::sregex_iterator next(value.begin(), value.end(), named); next != std::sregex_iterator(); ++next)
        all.architecture =
            std::min(all.architecture.value_or(UINT32_MAX), static_cast<unsigned>(std::stoul((*next)[1])));
}

void add_includes(Arguments& all, Text value) {
    for (const std::string_view path : support::split(value, ','))
        all.for_all.push_back("-I" + all.include_paths.emplace_back(path));
}

void add_for_host(Arguments& all, Text value) {
    for (std::string& word : words_in(value, true)) {
        // nvcc's host compiler preprocesses the device's side too.
        const bool is_for_both = word.starts_with("-D") || word.starts_with("-U") || word.starts_with("-I") ||
                                 word.ends_with("signed-char") || word == "-fopenmp" || word.starts_with("-Wno-");
        if (word == "-fopenmp") all.for_host.push_back(word);
        (is_for_both ? all.for_all : all.for_host).push_back(std::move(word));
    }
}

void add_libraries(Arguments& all, Text value) {
    for (const std::string_view name : support::split(value, ',')) {
        const std::string option = "-l" + std::string(name);
        if (const std::string_view feature = ir::refused_cuda_feature(option); !feature.empty())
            throw Unsupported(fmt::format("{}: ki-emu does not support {}", option, feature));
        // Programs link the driver out of habit. If they call it, that is refused then.
        if (name != "cuda" && !name.starts_with("cudart") && name != "cudadevrt") all.inputs.push_back(option);
    }
}

void add_for_linker(Arguments& all, Text value) {
    for (const std::string& word : words_in(value, true)) all.inputs.push_back("-Wl," + word);
}

void refuse_output(Arguments& /*all*/, Text /*value*/) {
    throw Unsupported("ki-nvcc builds objects and programs, and no PTX, cubin or fatbin");
}

const std::vector<Option>& options() {
    using A = Arguments;
    static const std::vector<Option> table{
        {"o output-file", true, keep_in(&A::output)},
        {"x", true, keep_in(&A::language)},
        {"ccbin compiler-bindir", true, keep_in(&A::host_compiler)},
        {"c compile dw device-w", false, aim_at(Goal::Objects)},
        {"dc device-c", false, [](A& all, Text) { all.goal = Goal::Objects, all.is_relocatable = true; }},
        {"dlink device-link", false, aim_at(Goal::DeviceLink)},
        {"lib", false, aim_at(Goal::Archive)},
        {"E preprocess", false,
         [](A& all, Text) { all.goal = Goal::Preprocess, all.for_dependencies.emplace_back("-E"); }},
        {"M generate-dependencies", false,
         [](A& all, Text) { all.goal = Goal::Preprocess, all.for_dependencies.emplace_back("-M"); }},
        {"MM generate-nonsystem-dependencies", false,
         [](A& all, Text) { all.goal = Goal::Preprocess, all.for_dependencies.emplace_back("-MM"); }},
        {"V version", false, aim_at(Goal::Version)},
        {"h help", false, aim_at(Goal::Help)},
        {"run", false, set(&A::runs)},
        {"v verbose", false, set(&A::is_verbose)},
        {"dryrun", false, [](A& all, Text) { all.is_dry = all.is_verbose = true; }},
        {"MD generate-dependencies-with-compile", false, pass(&A::for_dependencies, "-MD")},
        {"MMD generate-nonsystem-dependencies-with-compile", false, pass(&A::for_dependencies, "-MMD")},
        {"MP generate-dependency-targets", false, pass(&A::for_dependencies, "-MP")},
        {"MF dependency-output", true, pass(&A::for_dependencies, "-MF")},
        {"MT dependency-target-name", true, pass(&A::for_dependencies, "-MT")},
        {"I include-path", true, add_includes},
        {"isystem system-include", true,
         [](A& all, Text path) { pass(&A::for_all, "-isystem")(all, all.include_paths.emplace_back(path)); }},
        {"include pre-include", true, pass(&A::for_all, "-include")},
        {"D define-macro", true, pass(&A::for_all, "-D")},
        {"U undefine-macro", true, pass(&A::for_all, "-U")},
        {"std", true, [](A& all, Text name) { all.has_standard = true, all.for_all.push_back("-std=" + name); }},
        {"w disable-warnings", false, pass(&A::for_all, "-w")},
        {"O optimize", true, pass_each(&A::for_host, "-O")},
        {"g debug", false, pass(&A::for_host, "-g")},
        {"pg profile", false, pass(&A::for_host, "-pg")},
        {"shared", false, pass(&A::inputs, "-shared")},
        {"Xcompiler compiler-options", true, add_for_host},
        {"Xlinker linker-options", true, add_for_linker},
        {"l library", true, add_libraries},
        {"L library-path", true, pass_each(&A::inputs, "-L")},
        {"cudart", true, [](A& all, Text kind) { all.links_runtime = kind != "none"; }},
        {"arch gpu-architecture gencode generate-code code gpu-code", true, add_architectures},
        {"rdc relocatable-device-code", true, [](A& all, Text value) { all.is_relocatable = value == "true"; }},
        {"default-stream", true, [](A& all, Text kind) { all.has_per_thread_streams = kind == "per-thread"; }},
        {"fmad", true,
         [](A& all, Text value) {
             all.for_device.emplace_back(value == "false" ? "-ffp-contract=off" : "-ffp-contract=on");
         }},
        {"ptx cubin fatbin cuda optix-ir", false, refuse_output},
        // These tune or describe code that ki-nvcc does not make, or allow what Clang always does.
        {"G device-debug lineinfo generate-line-info use_fast_math use-fast-math extended-lambda expt-extended-lambda "
         "expt-relaxed-constexpr keep save-temps m64 dlto link res-usage resource-usage src-in-ptx restrict "
         "forward-unknown-to-host-compiler forward-unknown-to-host-linker forward-unknown-opts "
         "extra-device-vectorization "
         "Wno-deprecated-gpu-targets Wreorder Wext-lambda-captures-this allow-unsupported-compiler "
         "display-error-number "
         "no-compress no-device-link nodlink objdir-as-tempdir"},
        {"Xptxas ptxas-options Xcudafe Xfatbin Xnvlink nvlink-options Xcicc maxrregcount ftz prec-div prec-sqrt t "
         "threads "
         "split-compile keep-dir machine cudadevrt Werror diag-suppress diag-warn diag-error dopt compress-mode "
         "static-global-template-stub device-entity-has-hidden-visibility",
         true},
    };
    return table;
}

const Option* find_option(std::string_view name) {
    const auto found = std::ranges::find_if(options(), [&](const Option& option) {
        return std::ranges::count(support::split(option.names, ' '), name) != 0;
    });
    return found == options().end() ? nullptr : &*found;
}

/// A file of options may name no further one.
Words with_files_read(const Words& words) {
    Words all;
    for (std::size_t i = 0; i < words.size(); ++i) {
        const std::string name = words[i].substr(0, words[i].find('='));
        if (name != "--options-file" && name != "-optf") {
            all.push_back(words[i]);
            continue;
        }
        const bool is_attached = name.size() < words[i].size();
        if (!is_attached && i + 1 == words.size()) throw BadInput(fmt::format("the option '{}' needs a value", name));
        const std::string paths = is_attached ? words[i].substr(name.size() + 1) : words[++i];
        for (const std::string_view path : support::split(paths, ','))
            std::ranges::move(words_in(support::read_text(path), false), std::back_inserter(all));
    }
    return all;
}

} // namespace

Arguments parse(Words words) {
    words = with_files_read(words);
    Arguments all;
    for (std::size_t i = 0; i < words.size(); ++i) {
        const std::string& word = words[i];
        if (!word.starts_with('-')) {
            all.inputs.push_back(word);
            continue;
        }
        const std::size_t start = word.starts_with("--") ? 2 : 1;
        const std::size_t end = std::min(word.find('='), word.size());
        const Option* option = find_option(std::string_view(word).substr(start, end - start));
        std::optional<std::string> value;
        if (option != nullptr && end < word.size()) value = word.substr(end + 1);
        if (option == nullptr && start == 1 && std::string_view("IDUOlLot").find(word[1]) != std::string_view::npos) {
            option = find_option(word.substr(1, 1));
            value = word.substr(2);
        }
        if (option == nullptr && word.starts_with("-Wl,")) {
            all.inputs.push_back(word);
        } else if (option == nullptr ||
                   (word == "-Werror" && (i + 1 == words.size() || words[i + 1].starts_with('-')))) {
            if (start == 2 && word != "--coverage") throw BadInput(fmt::format("unknown option '{}'", word));
            add_for_host(all, word);
        } else {
            if (option->has_value && !value && ++i == words.size())
                throw BadInput(fmt::format("the option '{}' needs a value", word));
            if (option->action) option->action(all, value.value_or(option->has_value ? words[i] : ""));
        }
    }
    return all;
}

} // namespace ki::nvcc

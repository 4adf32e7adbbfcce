#include "report/cuda_words.hpp"

#include <algorithm>

namespace ki::report {
namespace {

struct Term {
    std::string_view opencl;
    std::string_view cuda;
};

/// The first that fits is taken. A plural follows from its singular.
constexpr std::array terms{
    Term{"work-item", "thread"},
    Term{"item", "thread"},
    Term{"sub-group", "warp"},
    Term{"group", "block"},
    Term{"an item", "a thread"},
    Term{"a sub-group barrier", "__syncwarp"},
    Term{"local variable", "shared variable"},
    Term{"local buffer", "dynamic shared array"},
    Term{"local memory", "shared memory"},
    Term{"private variable", "local variable"},
    Term{"private memory", "local memory"},
    Term{"a private copy", "a local copy"},
    Term{"work_group scope", "block scope"},
    Term{"memory_scope_device", "that of the device"},
    Term{"memory_scope_work_group", "that of the block"},
    Term{"align the offset, or use vloadN and vstoreN, which need only the alignment of one component",
         "align the offset, or access one component at a time"},
    Term{"__attribute__((aligned(N)))", "__align__(N)"},
    Term{", or use a conversion with _sat", ""}};

bool is_in_word(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_'; }

} // namespace

std::string in_words_of(ir::Language language, std::string_view text) {
    if (!ir::row(language).has_threads) return std::string(text);
    std::string result;
    while (!text.empty()) {
        const auto* const term = std::ranges::find_if(terms, [&](const Term& any) {
            if (!text.starts_with(any.opencl)) return false;
            std::string_view rest = text.substr(any.opencl.size());
            rest.remove_prefix(rest.starts_with('s') ? 1 : 0);
            return rest.empty() || !is_in_word(rest[0]);
        });
        // The names of kernels and functions are not in quotes.
        if (term != terms.end() && !result.ends_with("kernel ") && !result.ends_with("called ")) {
            result += term->cuda;
            text.remove_prefix(term->opencl.size());
            continue;
        }
        std::size_t length = std::max<std::size_t>(std::ranges::find_if_not(text, is_in_word) - text.begin(), 1);
        if (text[0] == '\'' && (result.empty() || !is_in_word(result.back())))
            length = std::min(text.find('\'', 1), text.size() - 1) + 1;
        result += text.substr(0, length);
        text.remove_prefix(length);
    }
    return result;
}

void put_in_words_of(ir::Language language, findings::Diagnostic& diagnostic) {
    diagnostic.message = in_words_of(language, diagnostic.message);
    for (findings::Label& label : diagnostic.labels) label.text = in_words_of(language, label.text);
    for (findings::Note& note : diagnostic.notes)
        if (note.topic != "printed") note = {in_words_of(language, note.topic), in_words_of(language, note.text)};
}

} // namespace ki::report

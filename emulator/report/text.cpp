#include "report/text.hpp"

#include <fmt/color.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <functional>
#include <tuple>
#include <utility>

namespace ki::report {
namespace {

/// Longer source lines are shown in part.
constexpr std::size_t max_line = 160;
constexpr std::size_t context_before = 40;

std::size_t width(std::string_view source) {
    return static_cast<std::size_t>(std::ranges::count_if(printable(source), std::not_fn(continues_character)));
}

struct Excerpt {
    std::string line;
    std::size_t indent = 0;
    std::size_t length = 1;
};

Excerpt excerpt(const Label& label) {
    std::string_view line = label.source_line;
    std::size_t start = std::min<std::size_t>(label.column - 1, line.size());
    std::string before;
    std::string after;
    if (line.size() > max_line) {
        std::size_t cut = start > context_before ? start - context_before : 0;
        while (cut > 0 && continues_character(line[cut])) --cut;
        std::size_t end = std::min(cut + max_line, line.size());
        while (end < line.size() && continues_character(line[end])) ++end;
        before = cut > 0 ? "..." : "";
        after = end < line.size() ? "..." : "";
        line = line.substr(cut, end - cut);
        start -= cut;
    }
    return {before + printable(line) + after, before.size() + width(line.substr(0, start)),
            std::max<std::size_t>(1, width(line.substr(start, label.length)))};
}

class Renderer {
public:
    Renderer(const Diagnostic& diagnostic, bool colour) : m_diagnostic(diagnostic), m_colour(colour) {
        for (const Label& label : diagnostic.labels) m_gutter = std::max(m_gutter, std::to_string(label.line).size());
    }

    std::string run() {
        m_text = paint(error_style, "error[" + std::string(name(m_diagnostic.kind)) + "]") +
                 paint(fmt::emphasis::bold, ": " + m_diagnostic.message) + "\n";
        std::vector<std::string> files;
        for (const Label& label : m_diagnostic.labels) {
            if (std::ranges::find(files, label.file) != files.end()) continue;
            files.push_back(label.file);
            add_file(label);
        }
        for (const Note& note : m_diagnostic.notes) add_note(note);
        return std::move(m_text);
    }

private:
    static constexpr auto error_style = fmt::fg(fmt::terminal_color::red) | fmt::emphasis::bold;
    static constexpr auto frame_style = fmt::fg(fmt::terminal_color::blue) | fmt::emphasis::bold;

    std::string paint(fmt::text_style style, const std::string& text) const {
        return m_colour ? fmt::format(style, "{}", text) : text;
    }

    std::string margin(const std::string& number, const char* sign) const {
        return paint(frame_style, fmt::format("{:>{}} {}", number, m_gutter, sign));
    }

    void add_file(const Label& first) {
        m_text += fmt::format("{:{}}{} {}:{}:{}\n", "", m_gutter, paint(frame_style, "-->"), first.file, first.line,
                              first.column);
        std::vector<const Label*> labels;
        for (const Label& label : m_diagnostic.labels)
            if (label.file == first.file) labels.push_back(&label);
        std::ranges::stable_sort(labels, {}, [](const Label* label) { return std::tuple(label->line, label->column); });

        std::tuple<std::uint32_t, std::string> previous;
        for (const Label* label : labels) {
            const Excerpt part = excerpt(*label);
            if (label->source_line.empty()) {
                m_text += margin(std::to_string(label->line), "|") + " " + paint(frame_style, label->text) + "\n";
                continue;
            }
            if (const std::tuple current(label->line, part.line); std::exchange(previous, current) != current)
                m_text += margin(std::to_string(label->line), "|") + " " + part.line + "\n";
            const bool is_primary = label == m_diagnostic.labels.data();
            m_text += margin("", "|") + std::string(1 + part.indent, ' ') +
                      paint(is_primary ? error_style : frame_style,
                            std::string(part.length, is_primary ? '^' : '-') + " " + label->text) +
                      "\n";
        }
    }

    void add_note(const Note& note) {
        m_text += margin("", "=") + " " + paint(fmt::emphasis::bold, note.topic + ":") + " ";
        for (const char character : note.text) {
            m_text += character;
            if (character == '\n') m_text.append(m_gutter + note.topic.size() + 5, ' ');
        }
        m_text += '\n';
    }

    const Diagnostic& m_diagnostic;
    bool m_colour;
    std::size_t m_gutter = 2;
    std::string m_text;
};

} // namespace

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) == 0x80U; }

std::string printable(std::string_view source) {
    std::string text;
    for (const char byte : source) {
        if (byte == '\t') text += "    ";
        else text += static_cast<unsigned char>(byte) < ' ' ? '?' : byte;
    }
    return text;
}

bool wants_colour(std::FILE* stream) {
    const char* refusal = std::getenv("NO_COLOR");
    const char* terminal = std::getenv("TERM");
    return isatty(fileno(stream)) != 0 && (refusal == nullptr || *refusal == '\0') &&
           (terminal == nullptr || std::string_view(terminal) != "dumb");
}

std::string render_text(const Diagnostic& diagnostic, bool colour) { return Renderer(diagnostic, colour).run(); }

} // namespace ki::report

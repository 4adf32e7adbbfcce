#include "session/files/sim.hpp"

#include "runtime/compiler.hpp"
#include "session/arguments/scalars.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <map>

namespace ki::session {
namespace {

namespace fs = std::filesystem;
using Kind = ir::Scalar::Kind;

std::vector<std::string_view> words_of(std::string_view text) {
    std::vector<std::string_view> words = support::split(text, ' ');
    std::erase(words, "");
    return words;
}

std::optional<ir::Scalar> scalar_named(std::string_view word) {
    for (const Kind kind : {Kind::Signed, Kind::Unsigned, Kind::Float})
        for (std::uint8_t size = kind == Kind::Float ? 2 : 1; size <= 8; size *= 2)
            if (name(ir::Scalar{kind, size}) == word) return ir::Scalar{kind, size};
    return std::nullopt;
}

struct SimArgument {
    explicit SimArgument(std::string_view spec) {
        const std::size_t end = spec.find('>');
        if (end == spec.npos) throw BadInput("its header does not end with '>'");
        values = words_of(spec.substr(end + 1));
        constexpr std::array<std::string_view, 9> known{"size=",  "fill=", "range=", "dump", "hex",
                                                        "noinit", "null",  "ro",     "wo"};
        for (const std::string_view word : words_of(spec.substr(1, end - 1))) {
            const std::string_view key = word.substr(0, std::min(word.find('='), word.size() - 1) + 1);
            if (const auto named = scalar_named(word)) type = named;
            else if (std::ranges::count(known, key) != 0) settings[key] = word.substr(key.size());
            else throw BadInput(fmt::format("'{}' is no type, and none of {}", word, fmt::join(known, " ")));
        }
        if (has("ro") && has("wo")) throw BadInput("ro and wo exclude each other");
        if (has("fill=") + has("range=") + has("noinit") + has("null") + !values.empty() > 1)
            throw BadInput("fill, range, noinit, null and a list of values exclude each other");
        if (!has("null") && !has("size=")) throw BadInput("it needs a size=BYTES");
    }

    bool has(std::string_view key) const { return settings.contains(key); }
    std::uint64_t size() const { return support::parse_count(settings.at("size=")); }

    std::uint64_t bits(ir::Scalar scalar, std::string_view text) const {
        // As C++ reads an unsigned number.
        if (scalar.kind == Kind::Unsigned && text.starts_with('-') && !text.starts_with("--"))
            return (0 - bits(scalar, text.substr(1))) & (UINT64_MAX >> (64 - (8 * scalar.size)));
        const bool lacks_prefix = has("hex") && scalar.kind != Kind::Float && text.find_first_of("xX") == text.npos;
        const std::size_t sign = text.starts_with('-') || text.starts_with('+') ? 1 : 0;
        return parse_scalar(scalar, std::string(text).insert(sign, lacks_prefix ? "0x" : ""));
    }

    std::map<std::string_view, std::string_view> settings;
    std::optional<ir::Scalar> type;
    std::vector<std::string_view> values;
};

/// START:STEP:END, with both ends included.
void fill_range(const SimArgument& argument, ir::Scalar type, std::uint64_t count, std::byte* data) {
    const std::vector<std::string_view> parts = support::split(argument.settings.at("range="), ':');
    if (parts.size() != 3) throw BadInput("a range has the form START:STEP:END");
    const ir::Scalar step_type = type.kind == Kind::Float ? type : ir::Scalar{Kind::Signed, 8};
    const long double start = ops::scalar_value(type, argument.bits(type, parts[0]));
    const long double step = ops::scalar_value(step_type, argument.bits(step_type, parts[1]));
    const long double steps = (ops::scalar_value(type, argument.bits(type, parts[2])) - start) / step;
    const long double length = (type.kind == Kind::Float ? std::round(steps) : std::floor(steps)) + 1;
    if (length != count)
        throw BadInput(
            fmt::format("the range has {} values, and the size has room for {}", std::max(length, 0.0L), count));
    for (std::uint64_t i = 0; i < count; ++i) {
        const long double value = start + (i * step);
        const auto whole = [&] {
            return value < 0 ? static_cast<std::uint64_t>(static_cast<std::int64_t>(value))
                             : static_cast<std::uint64_t>(value);
        };
        Cell{type, data + (i * type.size)}.set(
            type.kind == Kind::Float ? ops::float_bits(type, static_cast<double>(value)) : whole());
    }
}

void add_argument(Options& options, const std::string& spec) {
    const std::string position = std::to_string(options.arguments.size());
    const SimArgument argument = with_context("argument " + position + ": ", [&] { return SimArgument(spec); });
    options.arguments.push_back({position, argument.has("null") ? "null" : spec});
    if (argument.has("dump")) options.printed.push_back(position);
    if (argument.has("ro") || argument.has("wo"))
        options.traits.push_back({position, argument.has("ro") ? "read-only" : "write-only"});
}

Options parse_sim(std::string_view source, const fs::path& path) {
    if (source.find('\0') != source.npos) throw BadInput("it is not UTF-8 text");
    std::string text;
    std::string program;
    for (std::string_view line : support::lines_of(source)) {
        line = support::trim(line.substr(0, line.find('#')));
        // A name with blanks needs its own line.
        if (program.empty() && line.ends_with(".cl")) program = line;
        else text += fmt::format(" {}", line);
    }
    std::ranges::replace(text, '\t', ' ');
    const std::vector<std::string_view> parts = support::split(text, sim_spec_mark);
    std::vector<std::string_view> words = words_of(parts[0]);
    if (!program.empty()) words.insert(words.begin(), program);
    constexpr std::size_t heading_words = 8;
    if (words.size() != heading_words)
        throw BadInput("it must start with a source file, a kernel, three global sizes and three group sizes");

    // Oclgrind looks in the current folder, which is usually that of the launch file.
    const fs::path beside = path.parent_path() / words[0];
    Options options{
        .request = runtime::read_request(fs::exists(beside) || !fs::exists(words[0]) ? beside : fs::path(words[0])),
        .kernel = std::string(words[1])};
    options.sim_path = path;
    if (options.request.language == ir::Language::OpenCl) options.request.standard = "CL1.2";
    options.sizes.unit = runtime::LaunchSizes::Unit::Items;
    for (std::size_t d = 0; d < 3; ++d) {
        options.sizes.extent.push_back(support::parse_between(words[2 + d], 1, UINT64_MAX));
        options.sizes.group_size.push_back(support::parse_between(words[5 + d], 1, UINT64_MAX));
    }
    for (const std::string_view part : std::span(parts).subspan(1))
        add_argument(options, sim_spec_mark + std::string(part));
    return options;
}

} // namespace

Options load_sim(const fs::path& path) {
    const std::string source = support::read_text(path);
    return with_context(fmt::format("in '{}': ", path.string()), [&] { return parse_sim(source, path); });
}

std::uint64_t sim_size(std::string_view spec) { return SimArgument(spec).size(); }

std::optional<Buffer> sim_dump(const Buffer& buffer, std::string_view spec) {
    const SimArgument argument(spec);
    if (!argument.type) return std::nullopt;
    Buffer dump({argument.type->size, {{*argument.type, 0, 1}}}, argument.size() / argument.type->size);
    std::ranges::copy(buffer.bytes().first(dump.bytes().size()), dump.bytes().begin());
    return dump;
}

Buffer sim_contents(const ir::Parameter& parameter, std::string_view spec) {
    const SimArgument argument(spec);
    const std::uint64_t size = argument.size();
    Buffer buffer(parameter.layout, (size / parameter.layout.size) + (size % parameter.layout.size != 0 ? 1 : 0));
    if (argument.has("noinit")) {
        buffer.undefine();
        return buffer;
    }
    const std::optional<ir::Scalar> type = argument.type ? argument.type : common_scalar(parameter.layout);
    if (!type) throw BadInput(fmt::format("'{}' has several types, so its header must name one", parameter.name));
    if (size % type->size != 0) throw BadInput(fmt::format("{} bytes are no whole number of {}", size, name(*type)));
    const std::uint64_t count = size / type->size;
    std::byte* const data = buffer.bytes().data();
    if (argument.has("range=")) {
        fill_range(argument, *type, count, data);
    } else if (argument.has("fill=")) {
        const std::uint64_t bits = argument.bits(*type, argument.settings.at("fill="));
        for (std::uint64_t i = 0; i < count; ++i) Cell{*type, data + (i * type->size)}.set(bits);
    } else {
        if (argument.values.size() != count)
            throw BadInput(fmt::format("{} bytes are {} values, and {} follow", size, count, argument.values.size()));
        for (std::uint64_t i = 0; i < count; ++i)
            Cell{*type, data + (i * type->size)}.set(argument.bits(*type, argument.values[i]));
    }
    return buffer;
}

} // namespace ki::session

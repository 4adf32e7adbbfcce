#include "session/files/capture.hpp"

#include "ir/image.hpp"
#include "session/files/capture_format.hpp"
#include "session/options/table.hpp"
#include "support/files.hpp"
#include "support/process.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

namespace ki::session {
namespace {

namespace fs = std::filesystem;

/// A module's names may hold any character.
std::string file_name(std::string name) {
    constexpr std::size_t max_length = 200;
    std::ranges::replace_if(
        name, [](char letter) { return letter >= 0 && std::isalnum(letter) == 0 && letter != '.'; }, '_');
    return name.substr(0, max_length);
}

/// Whether a unit's options cannot be added to it as comments.
bool is_whole_file(const ir::CompileRequest& request) {
    return ir::is_module(request.language) || ir::row(request.language).is_binary;
}

/// The file that holds a unit's options.
std::string launch_file(const ir::CompileRequest& request) {
    return is_whole_file(request) ? fs::path(request.path).replace_extension(".launch").string() : request.path;
}

bool holds(const runtime::Argument& whole, const runtime::Argument& part) {
    return whole.data != nullptr && !std::less()(part.data, whole.data) &&
           !std::less()(whole.data + whole.size, part.data + part.size);
}

} // namespace

Capture::Capture(std::shared_ptr<const ir::Compilation> compilation, const ir::Kernel& code, const ir::Range& range,
                 std::span<const runtime::Argument> arguments, Options options)
    : m_compilation(std::move(compilation)), m_kernel(file_name(code.name)), m_range(range),
      m_options(std::move(options)) {
    if (std::ranges::any_of(arguments, &runtime::Argument::is_shared) &&
        std::ranges::count(code.accesses, ir::none, &ir::Access::object) != 0)
        m_note = {"capture", "ki-emu cannot save a launch that follows pointers in shared memory"};
    if (std::ranges::any_of(arguments, &runtime::Argument::is_boundless))
        m_note = {"capture", "ki-emu cannot save a launch on the host's own memory, whose sizes it does not know"};
    if (std::ranges::any_of(arguments, [](const runtime::Argument& any) { return any.start > any.size; }))
        m_note = {"capture", "ki-emu cannot save a launch with a pointer outside its allocation"};
    if (m_note) return;
    m_options.kernel = code.symbol;
    m_options.sizes.unit = runtime::LaunchSizes::Unit::Items;
    // The size is written out, so that a capture does not depend on the default.
    if (m_options.sub_group_sizes.empty() || code.required_sub_group_size != 0)
        m_options.sub_group_sizes = {range.sub_group_size};
    for (std::size_t i = 0; i < arguments.size(); ++i) add_argument(code, i, arguments);
}

std::string Capture::add_file(const std::string& name, std::string bytes) {
    return m_files.emplace_back(name, std::move(bytes)).first;
}

void Capture::add_argument(const ir::Kernel& code, std::size_t index, std::span<const runtime::Argument> arguments) {
    const ir::Parameter& parameter = code.parameters[index];
    const runtime::Argument& argument = arguments[index];

    const auto add = [&](std::vector<Assignment>& list, const std::string& value) {
        list.push_back({std::to_string(index), value});
    };
    const auto file = [&](const char* suffix, std::string bytes) {
        return "@" + add_file(fmt::format("{}-{}{}.bin", index, file_name(parameter.name), suffix), std::move(bytes));
    };

    if (argument.promise != ir::Promise::None)
        add(m_options.traits, std::string(ir::promise_names.at(static_cast<std::size_t>(argument.promise))));
    if (argument.start != 0) add(m_options.traits, fmt::format("start:{}", argument.start));
    std::size_t owner = index;
    const bool is_buffer = parameter.is_pointer() && !parameter.is_image() && argument.data != nullptr;
    for (std::size_t other = 0; is_buffer && other < arguments.size(); ++other)
        if (code.parameters[other].is_pointer() && holds(arguments[other], arguments[owner]) &&
            (other < owner || arguments[other].size > arguments[owner].size))
            owner = other;
    m_owners.push_back(owner);
    if (owner != index) {
        add(m_options.arguments,
            fmt::format("alias:{}:{}:{}", owner, argument.data - arguments[owner].data, argument.size));
        return;
    }

    const std::uint64_t elements = (argument.size + parameter.layout.size - 1) / parameter.layout.size;
    if (argument.size % parameter.layout.size != 0) add(m_options.traits, fmt::format("bytes:{}", argument.size));
    if (argument.data == nullptr) {
        add(m_options.arguments, parameter.space == ir::Space::Local ? fmt::format("local:{}", elements) : "null");
        return;
    }
    std::string bytes(reinterpret_cast<const char*>(argument.data), argument.size);
    bytes.resize(elements * parameter.layout.size);
    std::string spec = file("", std::move(bytes));
    if (parameter.is_image()) {
        const auto [format, size, steps] = ir::ImageLayout::from_extents(argument.extents);
        spec = fmt::format("image:{}:{}:{}/{}/{}:{}", format.order->name, format.type->name,
                           fmt::join(std::span(size).first(ir::image_shapes.at(parameter.image_shape).axes()), "x"),
                           steps[1], steps[2], spec);
    }
    add(m_options.arguments, spec);
    if (argument.undefined != nullptr && !argument.undefined->empty())
        add(m_options.traits,
            "undefined:" + file("-undefined",
                                {reinterpret_cast<const char*>(argument.undefined->data()), (argument.size + 7) / 8}));
}

/// A unit that is linked to the first has no range, and only the options of its compiling.
void Capture::add_unit(const ir::CompileRequest& request, Options options, const ir::Range* range) {
    const bool is_module = is_whole_file(request);
    options.request = request;
    if (is_module) options.module = add_file(request.path, request.source);
    for (const ir::SourceFile& file : request.headers)
        options.headers.push_back({add_file(fmt::format("header-{}.h", m_files.size()), file.text), file.path});
    for (const ir::CompileRequest& unit : request.linked) {
        options.linked.push_back(launch_file(unit));
        add_unit(unit, {}, nullptr);
    }
    std::vector<CapturedOption> captured;
    for (const auto& [row, value] : options_to_repeat(std::move(options), range != nullptr ? *range : ir::Range()))
        if (range != nullptr || row->is_for(OptionRow::Disasm)) captured.emplace_back(row->name, value);
    add_file(launch_file(request), with_captured_options(is_module ? "" : request.source, captured));
}

/// It appears whole, under a name that no earlier capture has.
fs::path Capture::write_folder() const {
    const fs::path unfinished = m_options.capture / fmt::format(".ki-emu-{}.tmp", getpid());
    fs::create_directories(unfinished);
    for (const auto& [name, bytes] : m_files) support::write_file(unfinished / name, bytes);

    for (unsigned number = 1;; ++number) {
        fs::path folder = m_options.capture / fmt::format("{}-{}", m_kernel, number);
        std::error_code error;
        fs::rename(unfinished, folder, error);
        if (!error) return folder;
        if (!fs::exists(folder)) throw fs::filesystem_error("cannot rename", unfinished, error);
    }
}

void Capture::print(std::size_t parameter) {
    if (m_note) return;
    m_options.printed.push_back(std::to_string(m_owners.at(parameter)));
}

findings::Note Capture::save() {
    if (m_note) return *m_note;
    const ir::CompileRequest& request = m_compilation->request;
    try {
        add_unit(request, m_options, &m_range);
        m_note = {"replay", "ki-emu run " + support::shell_word(write_folder() / launch_file(request))};
    } catch (const std::runtime_error& error) {
        m_note = {"capture", fmt::format("failed: {}", error.what())};
    }
    return *m_note;
}

} // namespace ki::session

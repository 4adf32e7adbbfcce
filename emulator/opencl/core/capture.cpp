#include "opencl/core/capture.hpp"

#include "opencl/core/device.hpp"
#include "ops/scalars.hpp"
#include "runtime/launch_file.hpp"
#include "runtime/process.hpp"
#include "runtime/sizes.hpp"

#include <fmt/ranges.h>
#include <unistd.h>

#include <cstring>

namespace ki::opencl {
namespace {

namespace fs = std::filesystem;

/// A module's names may hold any character.
std::string file_name(std::string name) {
    constexpr std::size_t max_length = 200;
    std::ranges::replace_if(
        name, [](char letter) { return letter >= 0 && std::isalnum(letter) == 0 && letter != '.'; }, '_');
    return name.substr(0, max_length);
}

/// The file that holds a unit's options.
std::string launch_file(const ir::CompileRequest& request) {
    return ir::is_module(request.language) ? fs::path(request.path).replace_extension(".launch").string()
                                           : request.path;
}

bool holds(const runtime::Argument& whole, const runtime::Argument& part) {
    return whole.data != nullptr && !std::less()(part.data, whole.data) &&
           !std::less()(whole.data + whole.size, part.data + part.size);
}

} // namespace

std::string value_text(const ir::Parameter& parameter, std::string_view bytes) {
    constexpr std::size_t max_shown = 16;
    std::vector<std::string> scalars;
    for (const ir::Field& field : parameter.layout.fields) {
        for (std::size_t i = 0; i < field.count && scalars.size() <= max_shown; ++i) {
            std::uint64_t bits = 0;
            std::memcpy(&bits, bytes.data() + field.offset + (i * field.scalar.size), field.scalar.size);
            scalars.push_back(scalars.size() == max_shown ? "..." : ops::format_scalar(field.scalar, bits));
        }
    }
    return fmt::format("{}", fmt::join(scalars, ","));
}

Capture::Capture(const Launch& launch, std::span<const runtime::Argument> arguments)
    : m_executable(launch.executable), m_kernel(file_name(launch.code.name)) {
    const auto is_shared = [](const Ref<Memory>& memory) {
        return memory && memory->allocation->sharing != Sharing::None;
    };
    const auto is_by_address = [](const ir::Access& access) { return access.object == ir::none; };
    if (std::ranges::any_of(launch.memories, is_shared) && std::ranges::any_of(launch.code.accesses, is_by_address))
        m_note = {"capture", "ki-emu cannot save a launch that follows pointers in shared memory"};
    if (launch.context->has_host_addresses)
        m_note = {"capture", "ki-emu cannot save a launch on the host's own memory, whose sizes it does not know"};
    if (std::ranges::any_of(arguments, [](const runtime::Argument& any) { return any.start > any.size; }))
        m_note = {"capture", "ki-emu cannot save a launch with a pointer outside its allocation"};
    if (m_note) return;
    const ir::Range& range = launch.range;
    const runtime::Settings& settings = options().settings;
    m_options.insert(m_options.begin(), {{"--kernel", launch.code.symbol},
                                         {"--global-size", runtime::sizes_text(range, range.global_size)},
                                         {"--global-offset", runtime::sizes_text(range, range.offset)},
                                         {"--group-size", runtime::sizes_text(range, range.group_size)},
                                         {"--sub-group-size", std::to_string(range.sub_group_size)},
                                         {"--seed", std::to_string(settings.seed)}});
    for (std::size_t i = 0; i < arguments.size(); ++i) add_argument(launch, i, arguments);
}

std::string Capture::add_file(const std::string& name, std::string bytes) {
    return m_files.emplace_back(name, std::move(bytes)).first;
}

void Capture::add_argument(const Launch& launch, std::size_t index, std::span<const runtime::Argument> arguments) {
    const ir::Parameter& parameter = launch.code.parameters[index];
    const runtime::Argument& argument = arguments[index];
    const Memory* memory = launch.memories[index].get();
    const auto add = [&](const char* option, const std::string& value) {
        m_options.emplace_back(option, fmt::format("{}={}", index, value));
    };
    const auto file = [&](const char* suffix, std::string bytes) {
        return "@" + add_file(fmt::format("{}-{}{}.bin", index, file_name(parameter.name), suffix), std::move(bytes));
    };

    if (argument.promise != ir::Promise::None)
        add("--buffer", std::string(ir::promise_names.at(static_cast<std::size_t>(argument.promise))));
    if (argument.start != 0) add("--buffer", fmt::format("start:{}", argument.start));
    std::size_t owner = index;
    for (std::size_t other = 0; memory != nullptr && !memory->image && other < arguments.size(); ++other)
        if (launch.memories[other] && holds(arguments[other], arguments[owner]) &&
            (other < owner || arguments[other].size > arguments[owner].size))
            owner = other;
    m_owners.push_back(owner);
    if (owner != index) {
        add("--arg", fmt::format("alias:{}:{}:{}", owner, argument.data - arguments[owner].data, argument.size));
        return;
    }

    const std::uint64_t elements = (argument.size + parameter.layout.size - 1) / parameter.layout.size;
    if (argument.size % parameter.layout.size != 0) add("--buffer", fmt::format("bytes:{}", argument.size));
    if (argument.data == nullptr) {
        add("--arg", parameter.space == ir::Space::Local ? fmt::format("local:{}", elements) : "null");
        return;
    }
    std::string bytes(reinterpret_cast<const char*>(argument.data), argument.size);
    bytes.resize(elements * parameter.layout.size);
    std::string spec = file("", std::move(bytes));
    if (memory != nullptr && memory->image) {
        const auto& [format, size, steps] = *memory->image;
        spec = fmt::format("image:{}:{}:{}/{}/{}:{}", format.order->name, format.type->name,
                           fmt::join(std::span(size).first(ir::image_shapes.at(memory->image_shape).axes()), "x"),
                           steps[1], steps[2], spec);
    }
    add("--arg", spec);
    if (argument.undefined != nullptr && !argument.undefined->empty())
        add("--buffer", "undefined:" + file("-undefined", {reinterpret_cast<const char*>(argument.undefined->data()),
                                                           (argument.size + 7) / 8}));
}

void Capture::add_unit(const ir::CompileRequest& request, Options options) {
    const bool is_module = ir::is_module(request.language);
    if (is_module) options.emplace_back("--module", add_file(request.path, request.source));
    else options.emplace_back("--std", request.standard);
    for (const auto& [id, value] : request.specializations)
        options.emplace_back("--spec-const", fmt::format("{}={}", id, value));
    for (const std::string& define : request.defines) options.emplace_back("-D", define);
    for (const std::string& path : request.include_paths) options.emplace_back("-I", path);
    for (const std::string& flag : request.flags) options.emplace_back("--build-option", flag);
    for (const ir::SourceFile& file : request.headers)
        options.emplace_back("--header",
                             add_file(fmt::format("header-{}.h", m_files.size()), file.text) + "=" + file.path);
    for (const ir::CompileRequest& unit : request.linked) {
        options.emplace_back("--link", launch_file(unit));
        add_unit(unit, {});
    }
    add_file(launch_file(request), runtime::with_captured_options(is_module ? "" : request.source, options));
}

/// It appears whole, under a name that no earlier capture has.
fs::path Capture::write_folder() const {
    const fs::path draft = options().capture / fmt::format(".ki-emu-{}.tmp", getpid());
    fs::create_directories(draft);
    for (const auto& [name, bytes] : m_files) runtime::write_file(draft / name, bytes);

    for (unsigned number = 1;; ++number) {
        fs::path folder = options().capture / fmt::format("{}-{}", m_kernel, number);
        std::error_code error;
        fs::rename(draft, folder, error);
        if (!error) return folder;
        if (!fs::exists(folder)) throw fs::filesystem_error("cannot rename", draft, error);
    }
}

void Capture::print(std::size_t parameter) {
    if (m_note) return;
    m_options.emplace_back("--print", std::to_string(m_owners.at(parameter)));
}

report::Note Capture::save() {
    if (m_note) return *m_note;
    const ir::CompileRequest& request = m_executable->compilation.request;
    try {
        add_unit(request, m_options);
        m_note = {"replay", "ki-emu run " + runtime::shell_word(write_folder() / launch_file(request))};
    } catch (const std::runtime_error& error) {
        m_note = {"capture", fmt::format("failed: {}", error.what())};
    }
    return *m_note;
}

} // namespace ki::opencl

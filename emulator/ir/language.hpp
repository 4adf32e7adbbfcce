// The languages that ki-emu reads, and what code outside the compiler has to know of each.
#pragma once

#include "ir/ordering.hpp"

#include <array>
#include <cstdint>
#include <string_view>

namespace ki::ir {

enum class Language : std::uint8_t {
#define KI_LANGUAGE(id, ...) id,
#include "ir/languages.def"
};

struct LanguageRow {
    Language language;
    std::string_view name;
    std::array<std::string_view, 4> extensions{}; ///< `ki-emu test` looks for the first.
    std::array<std::string_view, 2> magic{}; ///< The first bytes of its binary form, if it has one.
    bool is_binary = false; ///< It has no other form.
    bool is_module = false; ///< Another compiler has made it.
    bool needs_kernel_name = false; ///< The kernel is chosen before compiling, since it may be a template.
    bool links = false; ///< It takes further units and OpenCL's build options.
    bool has_specializations = false;
    std::string_view barrier = "barrier({})"; ///< How advice writes a barrier, with a place for its flags.
    SyncRules sync{};
    bool has_threads = false; ///< Reports speak of threads, blocks and warps.
};

/// CUDA does not promise the order of blocks, but NVIDIA's own scan relies on it.
inline constexpr SyncRules cuda_sync{
    .exits_arrive = true, .has_independent_lanes = true, .starts_groups_in_order = true};

inline constexpr std::array languages{
#define KI_LANGUAGE(id, ...) LanguageRow{.language = Language::id, __VA_ARGS__},
#include "ir/languages.def"
};

constexpr const LanguageRow& row(Language language) { return languages.at(static_cast<std::size_t>(language)); }
constexpr bool is_module(Language language) { return row(language).is_module; }

} // namespace ki::ir

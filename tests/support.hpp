// What the tests share.
#pragma once

#include "ki-emu/output.hpp"
#include "session/files/load.hpp"
#include "session/options/parser.hpp"
#include "session/run.hpp"
#include "support/process.hpp"

#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_test_macros.hpp>
#else
#include <catch2/catch.hpp>
#endif

#include <filesystem>
#include <string>
#include <vector>

namespace ki::test {

/// The fiber engine on one thread, then the SIMD engine on three with each instruction set that the CPU has.
std::vector<runtime::Settings> all_settings();
/// Native code on three threads, for each instruction set that the CPU has and that has any.
std::vector<runtime::Settings> native_settings();
std::string describe(const runtime::Settings& settings);

/// A number from the environment, by which a property test can be run on other seeds.
std::uint32_t setting(const char* name, std::uint32_t otherwise);

session::Options options_for(const std::string& source, const std::string& options,
                             const runtime::Settings& settings = {});
/// Runs source text with options as `ki-emu run` takes them.
session::Result run(const std::string& source, const std::string& options, const runtime::Settings& settings = {});

/// A printed buffer, as "1,2,3".
std::string printed(const session::Result& result, std::size_t index = 0);

/// Runs the real program.
support::ProcessResult ki_emu(std::vector<std::string> arguments, std::vector<std::string> environment = {});

/// The text of a file, which is first made `actual` if KI_UPDATE_REPORTS is set. An empty text has no file.
std::string pinned_text(const std::filesystem::path& path, const std::string& actual);

inline bool has(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

/// The message of what `action` throws; empty if it does not.
std::string error_of(const std::function<void()>& action);

/// An empty folder that is removed afterwards. Its name has a space and an accent.
class Folder {
public:
    std::string path(const std::string& name = "") const { return m_folder.path() / name; }
    /// Returns the path.
    std::string write(const std::string& name, const std::string& contents) const;

private:
    support::TemporaryFolder m_folder{"ki-emu tést "};
};

} // namespace ki::test

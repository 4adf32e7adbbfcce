#include "ir/serialize.hpp"
#include "runtime/cache.hpp"
#include "runtime/compiler.hpp"
#include "support.hpp"
#include "support/files.hpp"

#include <future>

namespace ki::test {
namespace {

namespace fs = std::filesystem;

struct Project {
    Folder folder;
    std::string kernel =
        folder.write("k.cl", "#include \"value.h\"\nkernel void k(global int *out) { *out = VALUE; }\n");
    std::string header = folder.write("far/value.h", "#define VALUE 1\n");

    support::ProcessResult run() const {
        return ki_emu(
            {"run", kernel, "-I", folder.path("far"), "--group-size", "1", "--arg", "out=0", "--print", "out", "-v"},
            {"KI_EMU_CACHE_DIR=" + folder.path("cache")});
    }

    /// The value, and where the bytecode came from.
    std::string outcome() const {
        const support::ProcessResult result = run();
        return result.output.substr(0, result.output.find('\n')) +
               (has(result.errors, "in the cache") ? " cached" : " compiled");
    }
};

} // namespace

TEST_CASE("the cache notices a changed, hidden or deleted include") {
    const Project project;
    CHECK(project.outcome() == "out = [1] compiled");
    CHECK(project.outcome() == "out = [1] cached");

    const fs::file_time_type time = fs::last_write_time(project.header);
    project.folder.write("far/value.h", "#define VALUE 2\n");
    fs::last_write_time(project.header, time);
    CHECK(project.outcome() == "out = [2] compiled");

    const std::string nearer = project.folder.write("value.h", "#define VALUE 3\n");
    CHECK(project.outcome() == "out = [3] compiled");
    CHECK(project.outcome() == "out = [3] cached");
    fs::remove(nearer);
    fs::remove(project.header);
    CHECK(has(project.run().errors, "'value.h' file not found"));
}

TEST_CASE("a damaged or unwritable cache only costs a compilation") {
    const Project project;
    CHECK(project.outcome() == "out = [1] compiled");
    const fs::path entry = fs::directory_iterator(project.folder.path("cache"))->path();
    const std::string bytes = support::read_file(entry, std::string::npos);
    std::string flipped = bytes;
    flipped[bytes.size() - 40] ^= 1;
    for (const std::string& damaged : {std::string(), bytes.substr(0, bytes.size() / 2), flipped}) {
        support::write_file(entry, damaged);
        CHECK(project.outcome() == "out = [1] compiled");
        CHECK(project.outcome() == "out = [1] cached");
    }
    fs::remove_all(project.folder.path("cache"));
    project.folder.write("cache", "a file in the way");
    CHECK(project.outcome() == "out = [1] compiled");
}

TEST_CASE("an upgrade of Clang or of its headers makes an entry stale") {
    const Folder folder;
    ir::Compilation compilation =
        runtime::Compiler::installed(false).compile(runtime::request_for("k.cpp", "#include <array>\nvoid k(int*) {}"));
    for (const char* part : {"/libclang-cpp.", "/libLLVM", "/array", "/stddef.h"})
        CHECK(std::ranges::any_of(compilation.dependencies, [&](const ir::Dependency& file) {
            return file.state == ir::Dependency::State::Stamped && has(file.path, part);
        }));

    const std::string library = folder.write("library.so", "old");
    compilation.dependencies.push_back({library, ir::Dependency::State::Stamped, support::stamp_of(library)});
    const runtime::Cache cache(folder.path("cache"), "compiler");
    cache.store(compilation);
    CHECK(cache.find(compilation.request));
    fs::last_write_time(library, fs::last_write_time(library) + std::chrono::hours(1));
    CHECK(!cache.find(compilation.request));
}

TEST_CASE("concurrent runs share one cache") {
    const Project project;
    std::vector<std::future<std::string>> runs(8);
    for (auto& outcome : runs) outcome = std::async(std::launch::async, [&] { return project.outcome(); });
    for (auto& outcome : runs) CHECK(outcome.get().starts_with("out = [1] "));
    CHECK(std::distance(fs::directory_iterator(project.folder.path("cache")), {}) == 1);
    CHECK(project.outcome() == "out = [1] cached");
}

TEST_CASE("a full cache drops entries, and no other files") {
    const Folder folder;
    const std::string bystander = folder.write("notes.txt", std::string(9000, 'x'));
    const runtime::Cache cache(folder.path(), "compiler", 4000);
    for (char letter = 'a'; letter <= 'z'; ++letter) cache.store({.request = {.source = std::string(1000, letter)}});
    CHECK(std::distance(fs::directory_iterator(folder.path()), {}) == 4);
    CHECK(fs::exists(bystander));
}

} // namespace ki::test

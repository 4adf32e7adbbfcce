#include "scaling.hpp"

#include "support/clock.hpp"
#include "support/install.hpp"
#include "support/process.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

namespace ki::bench {
namespace {

/// Arithmetic, accesses, branches, loops, barriers and calls in turn, with a new variable every few lines.
std::string long_kernel(unsigned lines) {
    std::string source = "float bend(float x) { return x > 1 ? x * 0.5f : x + 0.25f; }\n"
                         "kernel void k(global float* out, global const float* in, int n) {\n"
                         "local float tile[64];\nint id = get_local_id(0);\nfloat v0 = in[id];\n";
    constexpr unsigned lines_per_part = 8;
    const unsigned parts = lines / lines_per_part;
    for (unsigned part = 1; part <= parts; ++part)
        source += fmt::format("float v{0} = v{1} * 0.5f + in[(id + {0}) % 64];\n"
                              "if (id % 7 == {0} % 5) v{0} -= 1;\n"
                              "for (int i = 0; i < n; i++) v{0} += in[i] * {0};\n"
                              "tile[id] = bend(v{0});\n"
                              "barrier(CLK_LOCAL_MEM_FENCE);\n"
                              "v{0} = fmin(tile[63 - id], v{1});\n"
                              "barrier(CLK_LOCAL_MEM_FENCE);\n"
                              "out[id] += v{0};\n",
                              part, part - 1);
    return source + "}\n";
}

} // namespace

void print_scaling() {
    const support::TemporaryFolder folder;
    const std::string path = folder.path() / "long.cl";
    const std::string program = support::installed_program("ki-emu");
    fmt::print("| lines | seconds | MB | µs per line |\n| ---: | ---: | ---: | ---: |\n");
    for (const unsigned lines : {1250, 2500, 5000, 10000, 20000}) {
        support::write_file(path, long_kernel(lines));
        const support::Clock::time_point start = support::Clock::now();
        const support::ProcessResult result =
            support::run({.command = {program, "run", path, "--groups=1", "--group-size=64", "--arg=out=zeros:64",
                                      "--arg=in=random:64", "--arg=n=2"},
                          .environment = {"KI_EMU_CACHE_DIR=" + (folder.path() / "cache").string()}});
        const double seconds = support::seconds_since(start);
        if (result.exit_status != 0) throw std::runtime_error(result.output + result.errors);
        // The most that any child has taken, which is the last one since they grow.
        rusage usage{};
        getrusage(RUSAGE_CHILDREN, &usage);
        fmt::print("| {} | {:.2f} | {} | {:.0f} |\n", lines, seconds, usage.ru_maxrss >> 10U, 1e6 * seconds / lines);
        std::fflush(stdout);
    }
}

} // namespace ki::bench

// Stands in for nvcc. Clang compiles each CUDA source twice: the device's side to unoptimised bitcode, and then the
// host's side with that embedded. Other sources, and the link, go to the host's compiler.
#include "ir/cuda.hpp"
#include "ki-nvcc/arguments.hpp"
#include "ki-nvcc/toolkit.hpp"
#include "support/cuda_headers.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/install.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <regex>

namespace ki::nvcc {
namespace {

namespace fs = std::filesystem;
using Goal = Arguments::Goal;

/// Build systems know nvcc by the first line, and its version by the last.
constexpr const char* banner = "nvcc: NVIDIA (R) Cuda compiler driver, as ki-emu " KI_EMU_VERSION " stands in for it\n"
                               "Cuda compilation tools, release {0}.{1}, V{0}.{1}.0\n";

constexpr const char* usage = "usage: ki-nvcc [OPTIONS OF NVCC] FILE...\n"
                              "Builds a CUDA program that runs on ki-emu. Check it with: ki-emu exec -- PROGRAM\n";

/// A program that has been run has failed, and has said why.
struct Failure {};

Words operator+(Words first, const Words& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

void rename_registration(const fs::path& object) {
    // Clang gives each object a function of its own to call, for nvlink to define. The runtime has one for all.
    constexpr std::string_view name = "__cudaRegisterLinkedBinary";
    std::string bytes = support::read_file(object, std::string::npos);
    for (std::size_t at = 0; (at = bytes.find(std::string(name) + "__nv_", at)) != bytes.npos;)
        bytes[at += name.size()] = '\0';
    support::write_file(object, bytes);
}

class Build {
public:
    explicit Build(Arguments arguments)
        : m_arguments(std::move(arguments)), m_headers(support::cuda_headers(m_arguments.include_paths)),
          m_architecture(ir::architecture_for(m_arguments.architecture.value_or(0))) {}

    void run() {
        if (m_arguments.goal == Goal::Help) return fmt::print("{}", usage);
        if (m_arguments.goal == Goal::Version) return print_version();
        if (m_arguments.is_verbose) describe_toolkit();
        if (m_arguments.inputs.empty()) throw BadInput("no input files; try 'ki-nvcc --help'");
        if (m_arguments.goal == Goal::DeviceLink) return link_device_code();
        const auto sources = std::ranges::count_if(
            m_arguments.inputs, [this](const std::string& input) { return !language_of(input).empty(); });
        if (m_arguments.goal == Goal::Objects && sources > 1 && !m_arguments.output.empty())
            throw BadInput("-o names one object, and there are several sources");

        Words objects;
        for (const std::string& input : m_arguments.inputs)
            objects.push_back(language_of(input).empty() ? input : compile(input, objects.size()));
        if (m_arguments.goal == Goal::Program) link(objects);
        if (m_arguments.goal == Goal::Archive) archive(objects);
    }

    /// Returns the program, if it is to be run.
    std::string program_to_run() const {
        return m_arguments.runs && m_arguments.goal == Goal::Program ? fs::absolute(output_or("a.out")).string() : "";
    }

private:
    std::string output_or(const std::string& otherwise) const {
        return m_arguments.output.empty() ? otherwise : m_arguments.output;
    }

    /// Empty for what is no source.
    std::string language_of(const std::string& input) const {
        const std::string extension = support::extension_of(input);
        if (input.starts_with('-') || extension == ".o" || extension == ".a" || extension == ".so") return "";
        if (!m_arguments.language.empty()) return m_arguments.language;
        if (extension == ".cu" || extension == ".c") return extension.substr(1);
        return extension == ".cpp" || extension == ".cc" || extension == ".cxx" ? "c++" : "";
    }

    std::string host_compiler() const {
        const std::string& given = m_arguments.host_compiler;
        return given.empty() ? "c++" : (fs::is_directory(given) ? given + "/g++" : given);
    }

    void print_version() const {
        static const std::regex definition(R"(define\s+CUDART_VERSION\s+(\d+))");
        const std::string text = support::read_text(m_headers / "cuda_runtime_api.h");
        std::smatch found;
        if (!std::regex_search(text, found, definition))
            throw BadInput(fmt::format("the headers in '{}' have no version", m_headers.string()));
        fmt::print(banner, std::stoi(found[1]) / 1000, std::stoi(found[1]) % 1000 / 10);
    }

    std::string libraries() const { return "-L" + (toolkit_folder(m_headers) / "lib64").string(); }

    /// In the form that CMake reads.
    void describe_toolkit() const {
        const std::string root = toolkit_folder(m_headers);
        const char* const path = std::getenv("PATH");
        fmt::print(stderr,
                   "#$ TOP={0}\n#$ PATH={1}\n#$ INCLUDES=\"-I{0}/include\"\n#$ LIBRARIES= {2}\n#$ ARCHITECTURE=-arch "
                   "compute_{3}\n",
                   root, path != nullptr ? path : "", support::shell_word(libraries()), m_architecture);
    }

    void execute(const Words& command) const {
        std::string shown = "#$";
        for (const std::string& word : command) shown += " " + support::shell_word(word);
        if (m_arguments.is_verbose) fmt::print(stderr, "{}\n", shown);
        if (m_arguments.is_dry) return;
        const support::ProcessResult result = support::run({.command = command});
        std::fwrite(result.output.data(), 1, result.output.size(), stdout);
        std::fwrite(result.errors.data(), 1, result.errors.size(), stderr);
        if (result.exit_status == 0) return;
        for (const std::string_view line : support::lines_of(result.errors)) {
            const std::size_t start = std::min(line.find("error: "), line.find("undefined "));
            if (start == line.npos) continue;
            // A distribution may have these two without the rest of the toolkit.
            if (std::min(line.find("/thrust/"), line.find("/cub/")) < start && m_headers == support::own_cuda_headers())
                throw Unsupported(
                    "Thrust and CUB need NVIDIA's headers: install those, and set CUDA_PATH to their prefix");
            if (const std::string reason = ir::explain_cuda_error(line.substr(start)); !reason.empty())
                throw Unsupported(reason);
        }
        throw Failure();
    }

    std::string compile(const std::string& source, std::size_t number) const {
        if (!fs::exists(source)) throw BadInput(fmt::format("cannot read '{}'", source));
        const fs::path scratch = m_folder.path() / fmt::format("{}-{}.o", number, fs::path(source).stem().string());
        std::string object =
            m_arguments.goal == Goal::Objects ? output_or(fs::path(source).stem().string() + ".o") : scratch.string();
        Words output{"-c", "-o", object};
        if (m_arguments.goal == Goal::Preprocess) output = {"-o", output_or("-")};
        // Reports name the host's lines even without -g.
        const Words for_host = Words{"-g1"} + m_arguments.for_host + m_arguments.for_dependencies + output;
        if (const std::string language = language_of(source); language != "cu") {
            Words command = Words{host_compiler()} + m_arguments.for_all;
            if (language == "c")
                std::erase_if(command, [](const std::string& word) { return word.starts_with("-std=c++"); });
            for (const std::string& folder : support::cuda_include_folders(m_headers))
                command = command + Words{"-isystem", folder};
            execute(command + Words{"-idirafter", support::own_cuda_headers()} + for_host +
                    Words{"-x", language, source});
        } else {
            compile_cuda(source, for_host, scratch.string() + ".image", object);
        }
        return object;
    }

    void compile_cuda(const std::string& source, const Words& for_host, const std::string& image,
                      const std::string& object) const {
        Words clang =
            Words{support::clang_program(), "-Wno-unknown-warning-option", "-Wno-ignored-optimization-argument"} +
            support::cuda_arguments(m_headers, m_architecture) + m_arguments.for_all;
        if (!m_arguments.has_standard) clang.emplace_back("-std=gnu++17");
        // Libraries would take this macro to mean nvcc's dialect, so it is only for CMake's probe.
        if (fs::path(source).filename() == "CMakeCUDACompilerId.cu") clang.emplace_back("-D__NVCC__");
        if (m_arguments.is_relocatable) {
            // It goes into the names of static kernels. Clang's driver passes it on only to the device's side.
            const std::string unit = "-cuid=" + support::checksum(fs::absolute(source).string() + object);
            clang = clang + Words{"-Xclang", "-fgpu-rdc", unit, "-Xclang", unit};
            // The new driver leaves the registration of kernels to a linker of its own.
            clang.emplace_back("--no-offload-new-driver");
        }
        const Words input{"-x", "cuda", source};
        if (m_arguments.goal == Goal::Preprocess) return execute(clang + Words{"--cuda-host-only"} + for_host + input);

        execute(clang + support::cuda_device_arguments() + m_arguments.for_device +
                Words{"-w", "-Xclang", "-dwarf-debug-flags", "-Xclang", m_headers, "-c", "-o", image} + input);
        if (!m_arguments.is_dry) {
            const std::string bitcode = support::read_file(image, std::string::npos);
            support::write_file(image, ir::DeviceImage{m_architecture, m_arguments.is_relocatable,
                                                       m_arguments.has_per_thread_streams, source, bitcode}
                                           .bytes());
        }
        execute(clang + Words{"--cuda-host-only", "-Xclang", "-fcuda-include-gpubinary", "-Xclang", image} + for_host +
                input);
        if (m_arguments.is_relocatable && !m_arguments.is_dry) rename_registration(object);
    }

    /// Device code is linked when a kernel is first launched, so this object is empty.
    void link_device_code() const {
        execute({host_compiler(), "-c", "-x", "c++", "/dev/null", "-o", output_or("a_dlink.o")});
    }

    void link(const Words& objects) const {
        Words command = Words{host_compiler()} + m_arguments.for_host + objects + Words{"-o", output_or("a.out")};
        // Clang's code needs LLVM's library for OpenMP, which serves GCC's too. With both libraries, each would
        // have its own threads.
        if (std::ranges::count(command, "-fopenmp") != 0) {
            command[0] = support::clang_program();
            std::erase(command, "-lgomp");
        }
        if (m_arguments.is_verbose) command = command + Words{libraries(), "-lcudadevrt", "-lcudart_static"};
        else if (m_arguments.links_runtime) command.push_back(runtime_library());
        execute(command + Words{"-lrt", "-lpthread", "-ldl"});
    }

    void archive(Words objects) const {
        std::erase_if(objects, [](const std::string& word) { return word.starts_with('-'); });
        execute(Words{"ar", "crs", output_or("a.a")} + objects);
    }

    Arguments m_arguments;
    fs::path m_headers;
    unsigned m_architecture;
    support::TemporaryFolder m_folder;
};

} // namespace
} // namespace ki::nvcc

int main(int argc, char** argv) {
    using namespace ki::nvcc;
    std::string program;
    try {
        Build build(parse({argv + 1, argv + argc}));
        build.run();
        program = build.program_to_run();
    } catch (const Failure&) {
        return 1;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "ki-nvcc: %s\n", error.what());
        return 1;
    }
    return program.empty() ? 0 : execl(program.c_str(), program.c_str(), nullptr);
}

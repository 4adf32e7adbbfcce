#include "compiler/dialects/intel_sub_groups.hpp"

#include <fmt/format.h>

namespace ki::compiler {
namespace {

/// `form` has the type as {0}, and the end of the name as {1}.
void declare(std::string& text, std::string_view form, const std::string& type, const std::string& suffix = {}) {
    text += "__attribute__((overloadable, convergent)) " + fmt::format(fmt::runtime(form), type, suffix) + ";\n";
}

void declare_shuffles(std::string& text, const std::string& type) {
    for (const char* name : {"", "_xor"}) declare(text, "{0} intel_sub_group_shuffle{1}({0}, uint)", type, name);
    for (const char* name : {"_up", "_down"})
        declare(text, "{0} intel_sub_group_shuffle{1}({0}, {0}, uint)", type, name);
}

void declare_blocks(std::string& text, const std::string& scalar, const std::string& suffix) {
    for (const std::string width : {"", "2", "4", "8", "16"}) {
        if (width == "16" && scalar != "uchar") continue;
        const auto add = [&](const std::string& source, const std::string& target) {
            declare(text, "{0} intel_sub_group_block_read{1}(" + source + ")", scalar + width, suffix + width);
            declare(text, "void intel_sub_group_block_write{1}(" + target + ", {0})", scalar + width, suffix + width);
        };
        for (const char* space : {"global ", "local "}) add("const " + (space + scalar) + "*", space + scalar + "*");
        add("read_only image2d_t, int2", "write_only image2d_t, int2");
        text += "#if __OPENCL_C_VERSION__ >= 200\n";
        add("read_write image2d_t, int2", "read_write image2d_t, int2");
        text += "#endif\n";
    }
}

} // namespace

std::string intel_sub_group_declarations() {
    std::string text = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
    for (const char* type : {"long", "ulong", "half", "double"}) declare_shuffles(text, type);
    text += "#pragma OPENCL EXTENSION cl_khr_fp16 : disable\n#pragma OPENCL EXTENSION cl_khr_fp64 : disable\n";
    for (const std::string scalar : {"float", "int", "uint", "short", "ushort", "char", "uchar"}) {
        const bool is_narrow = scalar.ends_with("short") || scalar.ends_with("char");
        for (const std::string width : {"", "2", "3", "4", "8", "16"}) {
            declare_shuffles(text, scalar + width);
            if (is_narrow) declare(text, "{0} intel_sub_group_broadcast({0}, uint)", scalar + width);
        }
        for (const std::string form : {"reduce_", "scan_inclusive_", "scan_exclusive_"})
            for (const char* operation : {"add", "min", "max"})
                if (is_narrow) declare(text, "{0} intel_sub_group_{1}({0})", scalar, form + operation);
    }
    for (const auto& [scalar, suffix] :
         {std::pair("uint", ""), {"uint", "_ui"}, {"ushort", "_us"}, {"uchar", "_uc"}, {"ulong", "_ul"}})
        declare_blocks(text, scalar, suffix);
    return text;
}

} // namespace ki::compiler

// The options of clBuildProgram, clCompileProgram and clLinkProgram.
#pragma once

#include "hosts/opencl/core/error.hpp"
#include "ir/compilation.hpp"

namespace ki::opencl {

/// One source with its options.
struct Unit {
    ir::CompileRequest request;
    bool needs_uniform_groups = true;
};

/// These throw an Error with `code`.
Unit make_unit(std::string source, std::string_view options, cl_int code);
/// The options that concern source are checked and dropped.
Unit make_module_unit(ir::CompileRequest module, std::string_view options, cl_int code);
/// Returns whether they ask for a library.
bool parse_link_options(std::string_view options, cl_int code);

} // namespace ki::opencl

// Reports are worded in OpenCL's terms, and then put into those of CUDA.
#pragma once

#include "findings/diagnostic.hpp"
#include "ir/language.hpp"

namespace ki::report {

/// Names in quotes stay as they are.
std::string in_words_of(ir::Language language, std::string_view text);
void put_in_words_of(ir::Language language, findings::Diagnostic& diagnostic);

} // namespace ki::report

// Pieces of generated C++.
#pragma once

#include "support/common.h"

namespace tarn::cli {

// The lines between an array's braces. No bytes give one zero, since an array can't be empty.
std::string format_elements(const Bytes& bytes);

// A string literal in ASCII. It is as safe within a line comment, which it can't end or continue.
std::string format_literal(std::string_view text);

}  // namespace tarn::cli

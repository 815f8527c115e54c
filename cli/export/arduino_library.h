// An exported folder in the layout of an Arduino library.
#pragma once

#include "support/files.h"
#include "support/templates.h"

namespace tarn::cli {

// Moves the sources to src/, under names that every Arduino tool compiles, and adds the library's
// description and a sketch that runs the self-test.
std::vector<OutputFile> as_arduino_library(std::vector<OutputFile> sources, const Fields& fields);

}  // namespace tarn::cli

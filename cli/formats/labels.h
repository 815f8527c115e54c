// The names of a model's classes.
#pragma once

#include "support/common.h"

namespace tarn::cli {

// One to a line, or all on one line with commas between, and perhaps each after its index, in any
// order. Or, as JSON or Python writes it, a list, or a dictionary from indices to names or from
// names to indices. They come back printable. Takes up to 16 MiB.
std::vector<std::string> parse_labels(ByteSpan file);

}  // namespace tarn::cli

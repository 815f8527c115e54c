// The names of a model's classes.
#pragma once

#include "support/common.h"

namespace tarn::cli {

// One to a line, each after its index if all have one, or all on one line with commas between.
// They come back printable. Takes up to 16 MiB.
std::vector<std::string> parse_labels(ByteSpan file);

}  // namespace tarn::cli

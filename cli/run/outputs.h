// A tensor on the terminal, or as a file.
#pragma once

#include "run/classes.h"

namespace tarn::cli {

// Its first values, and its `top` largest.
void print_values(const TensorInfo& tensor, const Bytes& data, const Labels& labels, size_t top);

// Raw bytes for .bin and .raw, real numbers for .csv, and otherwise .npy.
Bytes format_output(const std::string& path, const TensorInfo& tensor, const Bytes& data);

}  // namespace tarn::cli

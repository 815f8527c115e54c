// A tensor on the terminal, or as a file.
#pragma once

#include "run/classes.h"

namespace tarn::cli {

// Each after a space.
std::string first_values(const TensorInfo& tensor, const Bytes& data);

// Its first values, and its `top` largest.
void print_values(const TensorInfo& tensor, const Bytes& data, const Labels& labels, size_t top);

// Raw bytes for .bin and .raw, real numbers for .csv, and otherwise .npy. A table's rows are
// the last axis that isn't of size 1, unless it `keeps_last_axis`.
Bytes format_output(const std::string& path, const TensorInfo& tensor, const Bytes& data,
                    bool keeps_last_axis = false);

}  // namespace tarn::cli

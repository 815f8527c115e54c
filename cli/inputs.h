// Turns the user's files into a model's inputs.
#pragma once

#include "picture.h"

namespace tarn::cli {

Bytes read_input(const std::string& path, size_t index, const TensorInfo& tensor,
                 std::optional<PixelRange> pixel_range);

// For benchmarks. They are the same every time.
std::vector<Bytes> random_inputs(const std::vector<TensorInfo>& tensors);

}  // namespace tarn::cli

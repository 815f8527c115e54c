// PNG and JPEG pictures as inputs.
#pragma once

#include <optional>

#include "common.h"

namespace tarn::cli {

// The real values of black and white.
using PixelRange = std::pair<double, double>;

bool is_picture(const Bytes& file);

// Stretches the picture to the tensor's size, and says on stderr what it did. Without a range, a
// quantised tensor's own range decides.
Bytes picture_to_tensor(const Bytes& file, const TensorInfo& tensor,
                        std::optional<PixelRange> range);

}  // namespace tarn::cli

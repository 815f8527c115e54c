// Copying many short runs of bytes, where a call of memcpy for each would be most of the work.
#pragma once

#include "tarn/backends/loops.h"

namespace tarn::portable {

// Copies `bytes` for each of the block's pixels, whatever its `lanes`. Input and output don't
// overlap.
void copy_pixels(const Block& block, int32_t bytes);

}  // namespace tarn::portable

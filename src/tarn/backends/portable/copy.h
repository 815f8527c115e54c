// Copying and filling short runs of bytes, where the C library's calls would be most of the work.
#pragma once

#include "tarn/backends/loops.h"

namespace tarn::portable {

// Copies `bytes` for each of the block's pixels, whatever its `lanes`. Input and output don't
// overlap.
void copy_pixels(const Block& block, int32_t bytes);

// As memset, which the C libraries of small cores do a byte or a word at a time.
void fill_bytes(uint8_t* out, uint8_t value, int32_t bytes);

// Copies bytes from uint8 to the int8 that is 128 less, or back. It may work in place.
void flip_top_bits(const Block& block);

}  // namespace tarn::portable

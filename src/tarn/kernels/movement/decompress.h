// Expands a tensor that TFLM's tools compressed. It is a stream of bits, the highest of each byte
// first, and a table.
#pragma once

#include "tarn/kernels/core/whole_tensors.h"

namespace tarn {

// With the format's numbers.
enum class Compression : uint8_t {
  kLookUp,   // `bits` for each element, which index its channel's part of the table.
  kHuffman,  // The table decodes up to `bits` at once, and leads on to others for longer codes.
  kPruned,   // A bit for each element. A 1 takes the table's next entry, and a 0 the zero point.
};

// The table follows this much header, which the compiler reads.
constexpr int32_t kCompressionHeaderBytes = 16;

struct DecompressParams {
  static constexpr int32_t kNone = -1;

  int32_t count = 0;
  int32_t stream_bytes = 0;
  int32_t table_count = 0;
  int32_t channels = 1;
  int32_t run = 0;  // The elements in a row that have one channel.
  // Among the constants: an int64 for each channel. Without them, `zero_point` serves all.
  int32_t zero_points = kNone;
  int8_t zero_point = 0;
  Compression compression = Compression::kLookUp;
  uint8_t bits = 0;
  uint8_t channel_stride = 0;  // In the table.
  uint8_t element_bytes = 0;
  uint8_t entry_bytes = 0;
  uint8_t unused[2] = {};
};

// False if it would read past the stream or the table. With no `out`, it only checks that.
bool decompress(const DecompressParams& params, const uint8_t* stream, const uint8_t* table,
                const uint8_t* zero_points, uint8_t* out);

extern const Kernel kDecompressKernel;  // Its inputs are the stream, and the header with the table.

}  // namespace tarn

// How the inputs of an elementwise operator are broadcast to its output's shape.
#pragma once

#include "tarn/kernels/core/kernel.h"

namespace tarn {

struct Broadcast {
  // Bits of `repeats`. Bit i below these stands for row_dims[i].
  static constexpr uint8_t kColumns = 1 << 6;
  static constexpr uint8_t kChannels = 1 << 7;
  static constexpr uint8_t kRows = kColumns - 1;

  Extent output;
  uint8_t row_rank = 0;
  // For each input, the axes along which it has only one value, which is repeated.
  uint8_t repeats[kMaxInputViews] = {};
  // The axes that make up the rows, innermost first. Neighbours that broadcast alike are merged.
  int32_t row_dims[kMaxRank - 2] = {};

  // False if the shapes don't broadcast.
  static bool common_shape(const Shape& a, const Shape& b, Shape* common);

  Broadcast() = default;
  Broadcast(const Shape& a, const Shape& b, const Shape& c, const Shape& common);
  Broadcast(const Shape& a, const Shape& b, const Shape& common)
      : Broadcast(a, b, common, common) {}

  // Makes rows of the columns of an output that has one row.
  void stand_upright() {
    swap(output.rows, output.columns);
    row_dims[0] = output.rows;
    row_rank = 1;
    for (uint8_t& axes : repeats) {
      if ((axes & kColumns) != 0) axes ^= kColumns | 1;
    }
  }

  Extent extent(int32_t input) const {
    Extent extent{1, (repeats[input] & kColumns) != 0 ? 1 : output.columns,
                  (repeats[input] & kChannels) != 0 ? 1 : output.channels};
    for (int32_t i = 0; i < row_rank; ++i) {
      if ((repeats[input] >> i & 1) == 0) extent.rows *= row_dims[i];
    }
    return extent;
  }

  // The row of an input that a row of the output reads.
  int32_t row(int32_t input, int32_t output_row) const {
    if ((repeats[input] & kRows) == 0) return output_row;
    int32_t row = 0;
    int32_t stride = 1;
    for (int32_t i = 0; i < row_rank; ++i) {
      if ((repeats[input] >> i & 1) == 0) {
        row += output_row % row_dims[i] * stride;
        stride *= row_dims[i];
      }
      output_row /= row_dims[i];
    }
    return row;
  }

  Region footprint(int32_t input, Region region) const {
    // Repeated rows come round again, so all of them stay needed.
    if ((repeats[input] & kRows) != 0) region.rows = {0, extent(input).rows};
    if ((repeats[input] & kColumns) != 0) region.columns = {0, 1};
    if ((repeats[input] & kChannels) != 0) region.channels = {0, 1};
    return region;
  }
};

}  // namespace tarn

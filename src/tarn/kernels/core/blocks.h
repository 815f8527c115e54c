// From regions of views to the blocks that micro-kernels take.
#pragma once

#include "tarn/backends/loops.h"
#include "tarn/kernels/core/region.h"

namespace tarn {

// The block that writes `region` of `out`. Its rows must not wrap around a line buffer.
TARN_INLINE Block block_of(const uint8_t* in, int32_t in_row_stride, int32_t in_pixel_stride,
                           const View& out, const Region& region) {
  return {in,
          out.at(region),
          region.rows.size(),
          region.columns.size(),
          region.channels.size(),
          in_row_stride,
          in_pixel_stride,
          out.row_stride,
          out.column_stride};
}

TARN_INLINE Block block_of(const View& in, const View& out, const Region& region) {
  return block_of(in.at(region), in.row_stride, in.column_stride, out, region);
}

// Merges levels that are contiguous, so that micro-kernels see long spans whatever the channel
// count.
TARN_INLINE void flatten(Block& b, int32_t in_bytes, int32_t out_bytes) {
  for (int32_t level = 0; level < 2; ++level) {
    if (b.pixels > 1) {
      if (b.in_pixel_step != b.lanes * in_bytes || b.out_pixel_step != b.lanes * out_bytes) return;
      b.lanes *= b.pixels;
    }
    b.pixels = b.rows;
    b.in_pixel_step = b.in_row_step;
    b.out_pixel_step = b.out_row_step;
    b.rows = 1;
  }
}

// Makes all the pixels one row, if they lie at even strides.
TARN_INLINE void merge_rows(Block& b) {
  if (b.pixels == 1) {
    b.in_pixel_step = b.in_row_step;
    b.out_pixel_step = b.out_row_step;
  } else if (b.in_row_step != b.pixels * b.in_pixel_step ||
             b.out_row_step != b.pixels * b.out_pixel_step) {
    return;
  }
  b.pixels *= b.rows;
  b.rows = 1;
}

// Calls visit(Region) for the pieces of `region` whose rows wrap in neither view.
template <class Visit>
void for_each_unwrapped(const Region& region, const View& a, const View& b, Visit visit) {
  Region part = region;
  for (int32_t row = region.rows.begin; row < region.rows.end; row = part.rows.end) {
    part.rows = b.unwrapped(a.unwrapped({row, region.rows.end}));
    visit(part);
  }
}

// The largest block of `whole` with at most `count` >= 1 elements, cutting the outer axes first.
inline Extent block_within(const Extent& whole, int32_t count) {
  Extent block;
  block.channels = clamp(whole.channels, int32_t{1}, count);
  block.columns = clamp(whole.columns, int32_t{1}, count / block.channels);
  block.rows = clamp(whole.rows, int32_t{1}, count / block.row_elements());
  return block;
}

}  // namespace tarn

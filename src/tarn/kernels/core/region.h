// The coordinates that kernels, planner and executor share.
//
// Every tensor is seen as rows x columns x channels. For [batch, height, width, channels] the rows
// of all batches are numbered straight through. Coordinates are always those of the whole tensor,
// so padding happens at its edges and never at a tile's.
#pragma once

#include "tarn/base/tensor.h"

namespace tarn {

// begin <= i < end
struct Range {
  int32_t begin = 0;
  int32_t end = 0;

  constexpr int32_t size() const { return end - begin; }
  constexpr bool empty() const { return end <= begin; }
  // The piece of at most `limit` that starts at `from`.
  constexpr Range piece(int32_t from, int32_t limit) const {
    return {from, end - from < limit ? end : from + limit};
  }
};

constexpr bool operator==(Range a, Range b) { return a.begin == b.begin && a.end == b.end; }

struct Region {
  Range rows;
  Range columns;
  Range channels;

  constexpr bool empty() const { return rows.empty() || columns.empty() || channels.empty(); }
  constexpr int32_t count() const { return rows.size() * columns.size() * channels.size(); }
};

struct Extent {
  int32_t rows = 0;
  int32_t columns = 0;
  int32_t channels = 0;

  constexpr Region whole() const { return {{0, rows}, {0, columns}, {0, channels}}; }
  constexpr int32_t row_elements() const { return columns * channels; }
  constexpr int32_t count() const { return rows * row_elements(); }
};

// The last axis is the channels. From rank 4 the one before it is the columns. The rest are rows.
inline Extent extent_of(const Shape& shape) {
  Extent extent{1, 1, 1};
  int32_t axes = shape.rank;
  if (axes > 0) extent.channels = shape[--axes];
  if (axes > 2) extent.columns = shape[--axes];
  while (axes > 0) extent.rows *= shape[--axes];
  return extent;
}

// Calls visit(Region) for each block of at most `block` in `region`, in memory order.
template <class Visit>
void for_each_block(const Region& region, const Extent& block, Visit visit) {
  Region part;
  for (int32_t row = region.rows.begin; row < region.rows.end; row = part.rows.end) {
    part.rows = region.rows.piece(row, block.rows);
    for (int32_t x = region.columns.begin; x < region.columns.end; x = part.columns.end) {
      part.columns = region.columns.piece(x, block.columns);
      for (int32_t c = region.channels.begin; c < region.channels.end; c = part.channels.end) {
        part.channels = region.channels.piece(c, block.channels);
        visit(part);
      }
    }
  }
}

// Where some part of a tensor lies in memory: all of it, a tile, or a line buffer of its latest
// rows. Strides are in bytes, and `data` may have any alignment.
struct View {
  uint8_t* data = nullptr;  // The element at the three `first_` coordinates.
  int32_t row_stride = 0;
  int32_t column_stride = 0;
  int32_t element_bytes = 0;
  int32_t first_row = 0;
  int32_t first_column = 0;
  int32_t first_channel = 0;
  int32_t line_buffer_rows = 0;  // If not 0, row r is in slot (r - first_row) % line_buffer_rows.

  // A dense copy of `box`. Kernels only read their input views, whatever the pointer's type says.
  static View of(const void* data, const Region& box, int32_t element_bytes) {
    const int32_t column_stride = box.channels.size() * element_bytes;
    return {static_cast<uint8_t*>(const_cast<void*>(data)),
            box.columns.size() * column_stride,
            column_stride,
            element_bytes,
            box.rows.begin,
            box.columns.begin,
            box.channels.begin,
            0};
  }

  // With rows and columns swapped. It must not be a line buffer.
  View transposed() const {
    return {data,         column_stride, row_stride,    element_bytes,
            first_column, first_row,     first_channel, 0};
  }

  int32_t slot(int32_t row) const {
    return line_buffer_rows == 0 ? row - first_row : (row - first_row) % line_buffer_rows;
  }

  uint8_t* at(int32_t row, int32_t column, int32_t channel) const {
    const int32_t offset = slot(row) * row_stride + (column - first_column) * column_stride +
                           (channel - first_channel) * element_bytes;
    // NOLINTNEXTLINE(clang-analyzer-core.NullPointerArithm): only an empty view has no data.
    return data + offset;
  }

  uint8_t* at(const Region& region) const {
    return at(region.rows.begin, region.columns.begin, region.channels.begin);
  }

  // The leading part of `rows` that lies at even strides, up to where a line buffer wraps.
  Range unwrapped(Range rows) const {
    return line_buffer_rows == 0 ? rows
                                 : rows.piece(rows.begin, line_buffer_rows - slot(rows.begin));
  }
};

}  // namespace tarn

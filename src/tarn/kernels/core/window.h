// A window that slides over an image: the geometry of pools and convolutions alike.
#pragma once

#include "tarn/base/basics.h"
#include "tarn/base/status.h"
#include "tarn/kernels/core/region.h"

namespace tarn {

// The window's movement along one axis.
struct Slide {
  int32_t input = 0;
  int32_t output = 0;
  int32_t taps = 1;
  int32_t stride = 1;
  int32_t dilation = 1;
  int32_t pad = 0;  // In front.

  // Works out `output` and `pad` from the rest.
  Status place(Padding padding);

  // The same for padding that is given. Negative padding leaves inputs out.
  Status place(int32_t before, int32_t after);

  // Drops taps that lie in the padding for every output. Only for pools, whose taps are all alike.
  void trim();

  int32_t span() const { return (taps - 1) * dilation + 1; }
  // No window has more than this many taps inside the tensor.
  int32_t max_inside() const { return min(taps, input); }
  bool is_dense(int32_t size) const { return taps == size && stride == 1 && dilation == 1; }

  // Where tap 0 of an output lies. It may be in the padding.
  int32_t start(int32_t out) const { return out * stride - pad; }

  // Which taps of an output lie inside the tensor. With dilation there may be none.
  Range inside(int32_t out) const {
    const int32_t before = max(-start(out), int32_t{0});
    const int32_t room = input - start(out);
    if (dilation == 1) return {before, min(taps, room)};
    return {divide_up(before, dilation), min(taps, divide_up(room, dilation))};
  }

  // The outputs from `out` up to `end` that have the same taps inside.
  Range alike(int32_t out, int32_t end) const {
    const int32_t spare = input - start(out) - span();
    if (start(out) < 0 || spare < stride) return {out, out + 1};
    return {out, min(end, out + 1 + (stride == 1 ? spare : spare / stride))};
  }

  Range footprint(Range outputs) const {
    const int32_t last = start(outputs.end - 1);
    return {max(start(outputs.begin), int32_t{0}), last + min(span(), input - last)};
  }
};

// The reverse of a Slide: input i reaches the outputs from i * stride - pad on, one for each tap.
struct Scatter {
  int32_t input = 0;
  int32_t output = 0;
  int32_t taps = 1;
  int32_t stride = 1;
  int32_t pad = 0;

  // Works out `pad` from the rest.
  Status place(Padding padding);

  // That any one output meets.
  int32_t most_taps() const { return divide_up(taps, stride); }

  // Never empty, though an output may meet no input.
  Range inputs_of(Range outputs) const;
  // The same for rows that are numbered through all the batches.
  Range input_rows_of(Range rows) const;
};

// Output rows whose windows are cut alike, and which lie at even steps in input and output.
struct RowGroup {
  Range rows;
  Range taps;
  int32_t first_input_row;  // Of the first row's first tap inside.
};

struct Window {
  int32_t batches = 0;
  Slide y;
  Slide x;

  Extent input_extent(int32_t channels) const { return {batches * y.input, x.input, channels}; }
  Extent output_extent(int32_t channels) const { return {batches * y.output, x.output, channels}; }

  int32_t batch_of(int32_t output_row) const { return batches == 1 ? 0 : output_row / y.output; }

  // The input rows and columns that `region` reads, with the given channels.
  Region footprint(const Region& region, Range channels) const;

  // The group that starts at `row` and ends at `end` or earlier.
  RowGroup row_group(int32_t row, int32_t end, const View& in, const View& out) const;

  // Calls visit(RowGroup) until `rows` are covered.
  template <class Visit>
  void for_each_row_group(Range rows, const View& in, const View& out, Visit visit) const {
    for (int32_t row = rows.begin; row < rows.end;) {
      const RowGroup group = row_group(row, rows.end, in, out);
      visit(group);
      row = group.rows.end;
    }
  }

  // Calls visit(columns, taps inside) for each run of columns whose windows are cut alike.
  template <class Visit>
  void for_each_column_group(Range columns, Visit visit) const {
    for (int32_t column = columns.begin; column < columns.end;) {
      const Range group = x.alike(column, columns.end);
      visit(group, x.inside(column));
      column = group.end;
    }
  }
};

}  // namespace tarn

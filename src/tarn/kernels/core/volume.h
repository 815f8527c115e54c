// A window that slides along up to three axes. The outermost gives the rows, so that whole planes
// can stream, and the other two are numbered straight through as the columns.
#pragma once

#include "tarn/kernels/core/window.h"

namespace tarn {

// Outputs within a row whose windows are cut alike: the same stretch of some neighbouring lines.
struct AlikeLines {
  Range lines;  // Along Volume::middle.
  Range line_taps;
  Range places;  // Along each line.
  Range place_taps;
};

struct Volume {
  Window window;       // The outermost axis is y, and the innermost x.
  Slide middle{1, 1};  // As it is here, for fewer than three axes.

  bool is_flat() const { return middle.input == 1 && middle.output == 1 && middle.taps == 1; }

  Extent input_extent(int32_t channels) const {
    return {window.batches * window.y.input, middle.input * window.x.input, channels};
  }
  Extent output_extent(int32_t channels) const {
    return {window.batches * window.y.output, middle.output * window.x.output, channels};
  }

  Region footprint(const Region& region, Range channels) const {
    if (is_flat()) return window.footprint(region, channels);
    const Slide& x = window.x;
    const Range lines = middle.footprint(
        {region.columns.begin / x.output, (region.columns.end - 1) / x.output + 1});
    return {window.footprint({region.rows, {0, 1}, {}}, {}).rows,
            {lines.begin * x.input, lines.end * x.input},
            channels};
  }

  // The column of the first tap inside, for the first of these outputs. There must be such a tap.
  int32_t first_input_column(const AlikeLines& alike) const {
    const Slide& x = window.x;
    return (middle.start(alike.lines.begin) + alike.line_taps.begin * middle.dilation) * x.input +
           x.start(alike.places.begin) + alike.place_taps.begin * x.dilation;
  }

  // Calls visit(AlikeLines) until `columns` are covered.
  template <class Visit>
  void for_each_alike(Range columns, Visit visit) const {
    const int32_t length = window.x.output;
    for (int32_t column = columns.begin; column < columns.end;) {
      const int32_t line = column / length;
      const Range places = Range{0, length}.piece(column - line * length, columns.end - column);
      const Range lines = places.size() == length ? middle.alike(line, columns.end / length)
                                                  : Range{line, line + 1};
      window.for_each_column_group(places, [&](Range alike, Range taps) {
        visit(AlikeLines{lines, middle.inside(line), alike, taps});
      });
      column += lines.size() * places.size();
    }
  }
};

}  // namespace tarn

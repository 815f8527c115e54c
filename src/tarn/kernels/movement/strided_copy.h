// The one kernel behind slicing, transposing, padding, tiling, reversing and broadcasting. Each of
// the output's axes steps through the input at some stride, and may have padding at its ends.
#pragma once

#include "tarn/base/basics.h"
#include "tarn/kernels/core/kernel.h"

namespace tarn {

// What padding holds: one value, or the input mirrored without or with its edge.
enum class Edge : uint8_t { kValue, kReflect, kSymmetric };

// Of `count` positions, `inside` lie in the input, after the first `before`.
struct CopyAxis {
  int32_t count;
  int32_t stride;
  int32_t before;
  int32_t inside;

  bool is_padded() const { return inside != count; }
};

// The output in memory order, outermost axis first. Positions are in the input's elements.
struct CopyPattern {
  int32_t first = 0;
  int32_t axis_count = 0;
  Edge edge = Edge::kValue;
  CopyAxis axes[2 * kMaxRank];

  void add(int32_t count, int32_t stride) { add_padded(0, count, 0, stride); }
  void add_padded(int32_t before, int32_t inside, int32_t after, int32_t stride) {
    if (inside == 1 && before == 0 && after == 0) return;
    axes[axis_count++] = {before + inside + after, stride, before, inside};
  }
};

struct CopyParams {
  static constexpr int32_t kMaxAxes = 12;
  // What the second input gives: the padding's value, or an int32 to add to every position.
  enum class Second : uint8_t { kNone, kValue, kShift };

  uint8_t value[8];  // Of the padding.
  int32_t input_rows;
  int32_t input_row_elements;
  int32_t output_row_elements;
  int32_t first_row;
  int32_t first;  // Within a row.
  int32_t block;  // Elements that stay together, inside all the axes.
  CopyAxis rows;  // Its stride is in rows.
  Edge edge;
  Second second;
  uint8_t axis_count;
  uint8_t unused;
  CopyAxis axes[kMaxAxes];  // Within a row. At least one.

  // Whether the output's rows are consecutive rows of the input, and one run of each.
  bool copies_runs() const {
    const auto is_run = [](const CopyAxis& axis) {
      return !axis.is_padded() && (axis.count == 1 || axis.stride == 1);
    };
    return axis_count == 1 && block == 1 && is_run(axes[0]) && is_run(rows);
  }

  // Whether the output is simply the input's last elements. A copy of an empty tensor has no input.
  bool takes_tail() const {
    return input_row_elements != 0 && second == Second::kNone && copies_runs() &&
           (rows.count == 1 || output_row_elements == input_row_elements) &&
           first_row + rows.count == input_rows &&
           first + output_row_elements == input_row_elements;
  }

  int32_t used_bytes() const {
    return static_cast<int32_t>(offsetof(CopyParams, axes) + axis_count * sizeof(CopyAxis));
  }
};

// Where each output row comes from one input row, and those are in order, it goes row by row.
// Otherwise each tensor counts as one row.
Status prepare_copy(const CopyPattern& pattern, Extent input, Extent output, CopyParams* params);

// Whether the pattern only takes `count` neighbouring elements, in order.
bool is_one_run(const CopyPattern& pattern, int32_t count);

extern const Kernel kCopyKernel;

}  // namespace tarn

// Shares work among workers. Each runs the step's own kernel on one part of the region.
#pragma once

#include "tarn/runtime/executor.h"

namespace tarn {

inline Range& range_along(Region& region, Split::Axis axis) {
  return axis == Split::Axis::kRows      ? region.rows
         : axis == Split::Axis::kColumns ? region.columns
                                         : region.channels;
}

// A range in parts. All but the last have one size, and none is less than the split's multiple.
struct Parts {
  Parts(Range all, const Split& split) : whole(all) {
    const int32_t units = max<int32_t>(whole.size() / split.multiple, 1);
    const int32_t each = divide_up<int32_t>(units, split.parts);
    count = divide_up(units, each);
    size = each * split.multiple;
  }

  Range operator[](int32_t index) const {
    const int32_t begin = whole.begin + index * size;
    return {begin, index + 1 == count ? whole.end : begin + size};
  }

  Range whole;
  int32_t count;  // A small range has fewer than the split allows.
  int32_t size;
};

// Does one piece of the running step's work, as the program splits it.
Status run_parts(const Inference& inference, const Layout& layout, const Operands& operands,
                 const Work& work);

// As Inference::run, for a step that may be split.
TARN_INLINE Status run_split(const Inference& inference, const Layout& layout, const Work& work) {
  if (Inference::is_cancelled(inference.callbacks)) return kCancelled;
  return run_parts(inference, layout, inference.operands, work);
}

// For the stages of kind kSplit.
Status run_split_layer(Inference& inference, const Stage& stage);

// Gives a compiled program its workers. With none, its parts take turns on the calling core.
Status lend_workers(Instance& instance, const Workers* workers, int32_t planned_count);

}  // namespace tarn

// Shares work among workers. Each runs the step's own kernel on one part of the region.
#pragma once

#include "tarn/runtime/executor.h"

namespace tarn {

inline Range& range_along(Region& region, Split::Axis axis) {
  return axis == Split::Axis::kRows      ? region.rows
         : axis == Split::Axis::kColumns ? region.columns
                                         : region.channels;
}

// The size of each part but the last. Fewer parts than the split allows may cover a small region.
inline int32_t part_size(Range whole, const Split& split) {
  return divide_up<int32_t>(whole.size(), split.parts * split.multiple) * split.multiple;
}

// Does one piece of the running step's work, as the program splits it.
Status run_parts(const Inference& inference, const Layout& layout, const Operands& operands,
                 const Work& work);

// For the stages of kind kSplit.
Status run_split_layer(Inference& inference, const Stage& stage);

// Gives a compiled program its workers. With none, its parts take turns on the calling core.
Status lend_workers(Instance& instance, const Workers* workers, int32_t planned_count);

}  // namespace tarn

#include "tarn/runtime/split_rows.h"

#include "tarn/runtime/bands.h"

namespace tarn {

// The plan keeps a whole band's output clear of what the band reads, so its parts need no order.
Status run_split_rows(Inference& inference, const Stage& stage) {
  return for_each_band(inference, stage, [&](const RowTask& task) {
    if (Inference::is_cancelled(inference.callbacks)) return kCancelled;
    return run_parts(inference, task.layout, inference.operands, task.work);
  });
}

}  // namespace tarn

#include "tarn/runtime/split_rows.h"

#include "tarn/runtime/bands.h"

namespace tarn {

// The plan keeps a whole band's output clear of what the band reads, so its parts need no order.
Status run_split_rows(Inference& inference, const Stage& stage) {
  return for_each_band(inference, stage, [&](const RowTask& task) {
    return run_split(inference, task.layout, task.work);
  });
}

}  // namespace tarn

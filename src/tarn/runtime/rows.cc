#include "tarn/runtime/rows.h"

#include "tarn/runtime/bands.h"

namespace tarn {

Status run_rows(Inference& inference, const Stage& stage) {
  return for_each_band(inference, stage, [&](const RowTask& task) {
    return inference.run(inference.operands, task.work);
  });
}

}  // namespace tarn

// Runs a fused group whose bands of rows are shared among workers.
#pragma once

#include "tarn/runtime/split.h"

namespace tarn {

Status run_split_rows(Inference& inference, const Stage& stage);

}  // namespace tarn

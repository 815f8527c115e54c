// Takes a step through fast memory, and shares each tile among workers. The calling core copies.
#pragma once

#include "tarn/runtime/split.h"

namespace tarn {

// For the stages of kind kTiles, and of kind kSplit too.
Status run_split_tiles(Inference& inference, const Stage& stage);

}  // namespace tarn

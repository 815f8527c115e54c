// The back end for ARC HS cores with the dual and quad multiply-accumulates. `word`, which this
// falls back on, has the operators that they don't speed up.
#pragma once

#include "tarn/backends/arc/depthwise.h"
#include "tarn/backends/arc/fold.h"
#include "tarn/backends/arc/matmul.h"
#include "tarn/backends/devices.h"

namespace tarn::arc {

inline constexpr Backend kTable{
    "arc",
    &word::kBackend,
    /*alignment=*/8,
    /*ample_scratch_bytes=*/8192,
    /*tight_scratch_bytes=*/256,
    select_fold<Subset::kAll>,
    /*map=*/nullptr,
    /*search=*/nullptr,
    /*binary=*/nullptr,
    select_matmul,
    select_depthwise,
};

}  // namespace tarn::arc

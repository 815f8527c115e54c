// The back end for Xtensa cores with MAC16. The rest of what such a core may have, as MIN, MAX,
// CLAMPS and MULSH, is put to use in `word`, which this falls back on.
#pragma once

#include "tarn/backends/devices.h"
#include "tarn/backends/mac16/depthwise.h"
#include "tarn/backends/mac16/matmul.h"

namespace tarn::mac16 {

inline constexpr Backend kTable{
    "mac16",
    &word::kBackend,
    /*alignment=*/8,
    /*ample_scratch_bytes=*/8192,
    /*tight_scratch_bytes=*/256,
    /*fold=*/nullptr,
    /*map=*/nullptr,
    /*search=*/nullptr,
    /*binary=*/nullptr,
    select_matmul,
    select_depthwise,
};

}  // namespace tarn::mac16

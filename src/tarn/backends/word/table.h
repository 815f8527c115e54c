// The back end for 32-bit cores with no SIMD, and perhaps no unaligned access, long multiply,
// divider or FPU.
#pragma once

#include "tarn/backends/devices.h"
#include "tarn/backends/word/binary.h"
#include "tarn/backends/word/depthwise.h"
#include "tarn/backends/word/fold.h"
#include "tarn/backends/word/map.h"
#include "tarn/backends/word/matmul.h"

namespace tarn::word {

inline constexpr Backend kTable{
    "word",
    &portable::kBackend,
    /*alignment=*/8,
    /*ample_scratch_bytes=*/4096,
    /*tight_scratch_bytes=*/256,
    select_fold<Subset::kAll>,
    select_map<Subset::kAll>,
    /*search=*/nullptr,
    select_binary,
    select_matmul,
    select_depthwise,
};

}  // namespace tarn::word

// The back end for RISC-V cores with Zve32x. Nothing here depends on the machine or on its vector
// length, so neither does a plan.
#pragma once

#include "tarn/backends/devices.h"
#include "tarn/backends/rvv/binary.h"
#include "tarn/backends/rvv/depthwise.h"
#include "tarn/backends/rvv/fold.h"
#include "tarn/backends/rvv/map.h"
#include "tarn/backends/rvv/matmul.h"
#include "tarn/backends/rvv/unary.h"

namespace tarn::rvv {

inline constexpr Backend kTable{
    "rvv",
    &word::kBackend,
    /*alignment=*/8,
    /*ample_scratch_bytes=*/4096,
    /*tight_scratch_bytes=*/256,
    select_fold<Subset::kAll>,
    select_map<Subset::kAll>,
    /*search=*/nullptr,
    select_binary,
    select_matmul,
    select_depthwise,
    select_unary,
    /*is_host=*/false,
    /*macs_per_cycle=*/8,
};

}  // namespace tarn::rvv

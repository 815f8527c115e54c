// The back end for the ESP32-S3's vector instructions, PIE.
#pragma once

#include "tarn/backends/devices.h"
#include "tarn/backends/pie/binary.h"
#include "tarn/backends/pie/depthwise.h"
#include "tarn/backends/pie/fold.h"
#include "tarn/backends/pie/map.h"
#include "tarn/backends/pie/matmul.h"

namespace tarn::pie {

inline constexpr Backend kTable{
    "pie",
    &mac16::kBackend,
    /*alignment=*/16,
    /*ample_scratch_bytes=*/8192,
    /*tight_scratch_bytes=*/512,
    select_fold<Subset::kAll>,
    select_map<Subset::kAll>,
    /*search=*/nullptr,
    select_binary,
    select_matmul,
    select_depthwise,
    /*unary=*/nullptr,
    /*is_host=*/false,
    /*macs_per_cycle=*/8,
};

}  // namespace tarn::pie

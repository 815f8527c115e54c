// The back end for Helium, the vector extension of the Cortex-M55 and M85.
#pragma once

#include "tarn/backends/devices.h"
#include "tarn/backends/helium/binary.h"
#include "tarn/backends/helium/depthwise.h"
#include "tarn/backends/helium/fold.h"
#include "tarn/backends/helium/map.h"
#include "tarn/backends/helium/matmul.h"
#include "tarn/backends/helium/signal.h"
#include "tarn/backends/helium/unary.h"

namespace tarn::helium {

inline constexpr Backend kTable{
    "helium",
    &portable::kBackend,
    /*alignment=*/8,
    /*ample_scratch_bytes=*/3072,
    /*tight_scratch_bytes=*/1024,
    select_fold<Subset::kAll>,
    select_map<Subset::kAll>,
    /*search=*/nullptr,
    select_binary,
    select_matmul,
    select_depthwise,
    select_unary,
    /*is_host=*/false,
    /*macs_per_cycle=*/8,
    select_signal,
};

}  // namespace tarn::helium

// The back end for the DSP extension of the Cortex-M4, M7 and M33.
#pragma once

#include "tarn/backends/arm_dsp/binary.h"
#include "tarn/backends/arm_dsp/depthwise.h"
#include "tarn/backends/arm_dsp/fold.h"
#include "tarn/backends/arm_dsp/map.h"
#include "tarn/backends/arm_dsp/matmul.h"
#include "tarn/backends/arm_dsp/signal.h"
#include "tarn/backends/arm_dsp/unary.h"
#include "tarn/backends/devices.h"

namespace tarn::arm_dsp {

inline constexpr Backend kTable{
    "arm-dsp",
    &portable::kBackend,
    /*alignment=*/8,
    /*ample_scratch_bytes=*/1536,
    /*tight_scratch_bytes=*/512,
    select_fold<Subset::kAll>,
    select_map<Subset::kAll>,
    /*search=*/nullptr,
    select_binary,
    select_matmul,
    select_depthwise,
    select_unary,
    /*is_host=*/false,
    /*macs_per_cycle=*/1,
    select_signal,
};

}  // namespace tarn::arm_dsp

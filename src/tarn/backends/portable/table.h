// Between them, these select functions cover every case that a kernel asks for.
#pragma once

#include "tarn/backends/devices.h"
#include "tarn/backends/portable/binary.h"
#include "tarn/backends/portable/depthwise.h"
#include "tarn/backends/portable/fold.h"
#include "tarn/backends/portable/map.h"
#include "tarn/backends/portable/matmul.h"
#include "tarn/backends/portable/search.h"
#include "tarn/backends/portable/signal.h"
#include "tarn/backends/portable/unary.h"

namespace tarn::portable {

// Without TARN_GENERAL_KERNELS the table is empty. Tuned micro-kernels still call the portable ones
// that they name.
template <class Function>
constexpr Function* if_general(Function* select) {
  return TARN_GENERAL_KERNELS ? select : nullptr;
}

inline constexpr Backend kTable{
    "portable",
    /*fallback=*/nullptr,
    /*alignment=*/8,
    /*ample_scratch_bytes=*/4096,
    /*tight_scratch_bytes=*/256,
    if_general(select_fold<Subset::kAll>),
    if_general(select_map<Subset::kAll>),
    if_general(select_search),
    if_general(select_binary),
    if_general(select_matmul),
    if_general(select_depthwise),
    if_general(select_unary),
    /*is_host=*/false,
    /*macs_per_cycle=*/1,
    if_general(select_signal),
};

}  // namespace tarn::portable

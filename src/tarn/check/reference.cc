#include "tarn/check/reference.h"

#if TARN_GENERAL_KERNELS

const tarn::Backend& tarn::check::reference_backend() { return portable_backend(); }

#else

#include "tarn/backends/portable/binary.h"
#include "tarn/backends/portable/depthwise.h"
#include "tarn/backends/portable/fold.h"
#include "tarn/backends/portable/map.h"
#include "tarn/backends/portable/matmul.h"
#include "tarn/backends/portable/search.h"
#include "tarn/backends/portable/signal.h"
#include "tarn/backends/portable/unary.h"

// Only a program that calls the check links these.
const tarn::Backend& tarn::check::reference_backend() {
  static constexpr Backend kReference{"portable",
                                      /*fallback=*/nullptr,
                                      /*alignment=*/8,
                                      /*ample_scratch_bytes=*/0,
                                      /*tight_scratch_bytes=*/0,
                                      portable::select_fold<Subset::kAll>,
                                      portable::select_map<Subset::kAll>,
                                      portable::select_search,
                                      portable::select_binary,
                                      portable::select_matmul,
                                      portable::select_depthwise,
                                      portable::select_unary,
                                      /*is_host=*/false,
                                      /*macs_per_cycle=*/1,
                                      portable::select_signal};
  return kReference;
}

#endif

#include "tarn/backends/portable/fold.h"
#include "tarn/backends/portable/loops.h"

namespace tarn::portable {

constexpr Backend kBackend {
  "portable",
      /*fallback=*/nullptr,
      /*alignment=*/8,
      /*ample_scratch_bytes=*/4096,
      /*tight_scratch_bytes=*/256,
#if TARN_GENERAL_KERNELS
      offer_fold<4>, offer_map, offer_search, offer_binary, offer_matmul, offer_depthwise,
#else
      nullptr, nullptr, nullptr, nullptr, nullptr, nullptr,
#endif
};

}  // namespace tarn::portable

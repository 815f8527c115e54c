// The back end for 32-bit cores with no SIMD, and perhaps no unaligned access, long multiply,
// divider or FPU.
#include "tarn/backends/devices.h"
#include "tarn/backends/portable/loops.h"
#include "tarn/backends/word/fold.h"
#include "tarn/backends/word/map.h"

namespace tarn::word {

constexpr Backend kBackend{
    "word",
    &portable::kBackend,
    /*alignment=*/8,
    /*ample_scratch_bytes=*/4096,
    /*tight_scratch_bytes=*/256,
    offer_fold<Subset::kAll>,
    offer_map<Subset::kAll>,
    nullptr,
    nullptr,
    nullptr,
    nullptr,
};

TARN_DEFINE_SUBSETS(word, &portable::Only<kSubset>::kBackend)

}  // namespace tarn::word

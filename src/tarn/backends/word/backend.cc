#include "tarn/backends/devices.h"
#include "tarn/backends/portable/loops.h"
#include "tarn/backends/word/loops.h"

namespace tarn::word {

constexpr Backend kBackend{
    "word",
    &portable::kBackend,
    /*alignment=*/8,
    /*ample_scratch_bytes=*/4096,
    /*tight_scratch_bytes=*/256,
    offer_fold,
    offer_map,
    nullptr,
    nullptr,
    nullptr,
    nullptr,
};

}  // namespace tarn::word

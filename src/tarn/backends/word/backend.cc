#include "tarn/backends/devices.h"
#include "tarn/backends/portable/loops.h"

namespace tarn::word {

constexpr Backend kBackend{
    "word",
    &portable::kBackend,
    /*alignment=*/8,
    /*ample_scratch_bytes=*/2048,
    /*tight_scratch_bytes=*/256,
    nullptr,
    nullptr,
    nullptr,
    nullptr,
    nullptr,
    nullptr,
};

}  // namespace tarn::word

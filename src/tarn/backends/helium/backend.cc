#include "tarn/backends/devices.h"
#include "tarn/backends/portable/loops.h"

namespace tarn::helium {

constexpr Backend kBackend{
    "helium",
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

}  // namespace tarn::helium

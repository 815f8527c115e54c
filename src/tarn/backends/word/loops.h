// The offers of the back end for 32-bit cores with no SIMD, and perhaps no unaligned access, long
// multiply, divider or FPU.
#pragma once

#include "tarn/backends/backend_table.h"

namespace tarn::word {

Offer<FoldLoops> offer_fold(const FoldKind& kind);
Offer<MapLoop> offer_map(const MapKind& kind);

}  // namespace tarn::word

// The offers that have files of their own.
#pragma once

#include "tarn/backends/devices.h"

namespace tarn::helium {

Offer<BinaryLoop> offer_binary(const BinaryKind& kind);
Offer<UnaryLoops> offer_unary(const UnaryKind& kind);
Offer<MatmulLoops> offer_matmul(const MatmulKind& kind);
Offer<DepthwiseLoop> offer_depthwise(const DepthwiseKind& kind);

}  // namespace tarn::helium

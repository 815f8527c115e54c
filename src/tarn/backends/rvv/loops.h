// The RISC-V vector loops. They are defined only where TARN_HAS_RVV is.
#pragma once

#include "tarn/backends/devices.h"

// Calls X(operation, element, total) for each fold.
#define TARN_RVV_FOLDS(X)      \
  X(kMax, int8_t, int8_t)      \
  X(kMax, uint8_t, uint8_t)    \
  X(kMax, int16_t, int16_t)    \
  X(kMax, int32_t, int32_t)    \
  X(kMax, float, float)        \
  X(kMin, int8_t, int8_t)      \
  X(kMin, uint8_t, uint8_t)    \
  X(kMin, int16_t, int16_t)    \
  X(kMin, int32_t, int32_t)    \
  X(kMin, float, float)        \
  X(kSum, int8_t, int16_t)     \
  X(kSum, int8_t, int32_t)     \
  X(kSum, uint8_t, int16_t)    \
  X(kSum, uint8_t, int32_t)    \
  X(kSum, int16_t, int16_t)    \
  X(kSum, int16_t, int32_t)    \
  X(kSum, int32_t, int32_t)    \
  X(kSquares, int8_t, int32_t) \
  X(kSquares, uint8_t, int32_t)

// Calls X(operation, from, to) for each map.
#define TARN_RVV_MAPS(X)           \
  X(kClamp, int8_t, int8_t)        \
  X(kClamp, uint8_t, uint8_t)      \
  X(kClamp, int16_t, int16_t)      \
  X(kDivide, int16_t, int8_t)      \
  X(kDivide, int16_t, uint8_t)     \
  X(kDivide, int32_t, int8_t)      \
  X(kDivide, int32_t, uint8_t)     \
  X(kDivide, int32_t, int16_t)     \
  X(kRequantize, int8_t, int8_t)   \
  X(kRequantize, int8_t, uint8_t)  \
  X(kRequantize, uint8_t, int8_t)  \
  X(kRequantize, uint8_t, uint8_t) \
  X(kRequantize, int16_t, int8_t)  \
  X(kRequantize, int16_t, uint8_t) \
  X(kRequantize, int16_t, int16_t) \
  X(kRequantize, int32_t, int8_t)  \
  X(kRequantize, int32_t, uint8_t) \
  X(kRequantize, int32_t, int16_t)

namespace tarn::rvv {

template <FoldOp kOp, class In, class Out>
struct Folds {
  static void fold(const Fold& job);
  static void fold_runs(const Fold& job);
  static void scan(const Scan& job);
};

template <MapOp kOp, class From, class To>
void map(const Block& block, const MapParams& params);

Offer<BinaryLoop> offer_binary(const BinaryKind& kind);
Offer<UnaryLoops> offer_unary(const UnaryKind& kind);
Offer<MatmulLoops> offer_matmul(const MatmulKind& kind);
Offer<DepthwiseLoop> offer_depthwise(const DepthwiseKind& kind);

// Why there is no loop.
template <class Loops>
Offer<Loops> decline(Lane from, Lane to) {
  if (from == Lane::kF32 || to == Lane::kF32) return {nullptr, "Zve32x has no floating point"};
  if (size_of(from) > 4 || size_of(to) > 4) return {nullptr, "Zve32x has no 64-bit elements"};
  return {};
}

}  // namespace tarn::rvv

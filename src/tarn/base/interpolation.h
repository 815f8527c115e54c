// The tables that int16 LOGISTIC, TANH and SOFTMAX interpolate in. They depend on no model, so they
// are worked out while compiling, and take flash but no RAM.
#pragma once

#include "tarn/base/basics.h"

namespace tarn {

// 2^16 * logistic(i / 24).
struct LogisticTable {
  uint16_t points[256];
};
extern const LogisticTable kLogisticTable;

// The table at distance / 2^kBits, with kBits more bits. Past its end it gives `limit`.
template <int32_t kBits>
TARN_INLINE int32_t interpolate_logistic(int32_t distance, int32_t limit) {
  if (__builtin_expect(distance >> kBits >= 255, 0)) return limit;
  const uint16_t* const point = kLogisticTable.points + (distance >> kBits);
  return (point[0] << kBits) + (distance & ((1 << kBits) - 1)) * (point[1] - point[0]);
}

// These two take x in steps of 1 / (3 * 2^12). They share the table because tanh(x) is
// 2 logistic(2x) - 1.
TARN_INLINE int32_t logistic_q15(int32_t x) {
  const int32_t upper = (interpolate_logistic<9>(max(x, -x), 0x7FFF << 10) + (1 << 9)) >> 10;
  return x < 0 ? (1 << 15) - upper : upper;
}

TARN_INLINE int32_t tanh_q15(int32_t x) {
  const int32_t upper = interpolate_logistic<8>(max(x, -x), 0xFFFF << 8);
  const int32_t magnitude = (upper - (1 << 23) + (1 << 7)) >> 8;
  return (magnitude ^ (x >> 31)) - (x >> 31);
}

// A function from int16 to Q15, as 512 straight pieces.
struct PiecewiseLinear {
  int16_t points[513];

  int32_t operator()(int32_t x) const {
    const int16_t* point = points + 256 + (x >> 7);
    return point[0] + (((point[1] - point[0]) * (x & 127) + 64) >> 7);
  }
};
extern const PiecewiseLinear kExpTable;         // e^x, for x from -10 to 0.
extern const PiecewiseLinear kReciprocalTable;  // 1 / (1 + x), for x from 0 to 1.

}  // namespace tarn

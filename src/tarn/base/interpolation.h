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

// The elementwise micro-kernels with one input, under the rules of the maps in loops.h.
#pragma once

#include "tarn/backends/loops.h"

namespace tarn {

// Of MapParams, the quantised forms read the input's `offset` and scale (`factor`), the output's
// `zero_point` and scale (`divisor`), and `limits`. docs/numerics.md gives their arithmetic.
enum class UnaryOp : uint8_t {
  kClamp,  // To `limits`, with no rescaling.
  kAbs,    // Quantised: rescaled by `multiplier`.
  kNegate,
  kSquare,
  kSqrt,
  kRsqrt,
  kFloor,
  kCeil,
  kRound,  // Halves go to the even neighbour.
  kExp,
  kLog,
  kSin,
  kCos,
  kLogistic,
  kTanh,
  kElu,
  kGelu,
  kGeluByTanh,
  kHardSwish,
  kCast,        // Integers wrap. Floats truncate and saturate, and NaN gives 0.
  kIsNonZero,   // 1 or 0, which casts to and from bool.
  kIsZero,      // The opposite.
  kRequantize,  // As MapOp::kRequantize, to or from int32 with any zero point.
  kFlipSign,    // The top bit of a byte, which takes int8 to uint8 and back.
  kLookUp,      // The entry of a table of 256 at the input's bits. This one has only `look_up`.
  kSign,        // -1, 0 or 1. A NaN gives 0.
};

struct UnaryKind {
  UnaryOp op;
  Lane from;
  Lane to;
};

struct UnaryLoops {
  void (*map)(const Block&, const MapParams&);
  void (*look_up)(const Block&, const uint8_t* table) = nullptr;
};

}  // namespace tarn

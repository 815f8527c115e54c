// The inner loops of the operators with one input, under the rules of the maps in loops.h.
#pragma once

#include "tarn/backends/linked.h"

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

constexpr bool is_linked(const UnaryLoops* /*family*/, UnaryOp op, Lane from, Lane to) {
  using B = Builtin;
  // The operator behind each operation from kAbs to kIsZero.
  constexpr B kOperators[] = {
      B::kAbs,   B::kNeg,  B::kSquare, B::kSqrt,      B::kRsqrt, B::kFloor,    B::kCeil,
      B::kRound, B::kExp,  B::kLog,    B::kSin,       B::kCos,   B::kLogistic, B::kTanh,
      B::kElu,   B::kGelu, B::kGelu,   B::kHardSwish, B::kCast,  B::kCast,     B::kLogicalNot};
  static_assert(sizeof kOperators / sizeof(B) == static_cast<size_t>(UnaryOp::kIsZero));
  const bool rectifies = has_operator(B::kRelu, B::kRelu6, B::kReluN1To1);
  if (!has_elements(from) || !has_elements(to)) return false;
  switch (op) {
    case UnaryOp::kClamp:
      return rectifies;
    case UnaryOp::kRequantize:
    case UnaryOp::kFlipSign:
      return has_operator(B::kQuantize);
    case UnaryOp::kLookUp:
      return rectifies ||
             has_operator(B::kLeakyRelu, B::kAbs, B::kSqrt, B::kRsqrt, B::kExp, B::kLog,
                          B::kLogistic, B::kTanh, B::kElu, B::kGelu, B::kHardSwish);
    default:
      return has_operator(kOperators[static_cast<int>(op) - 1]);
  }
}

}  // namespace tarn

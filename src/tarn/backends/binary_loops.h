// The elementwise micro-kernels with two inputs, under the rules of loops.h. `out` may equal an
// input that isn't broadcast and has elements of the same size.
#pragma once

#include "tarn/backends/loops.h"

namespace tarn {

// For quantised elements, a and b are less their zero points, and A and B are those rescaled:
// A = rescale(a << headroom, first). What is shown then gets the output's zero point and the clamp.
// Floats, int32 and int64 follow plain arithmetic, in which integers wrap.
enum class BinaryOp : uint8_t {
  kAdd,                // rescale(A + B, result)
  kSubtract,           // rescale(A - B, result)
  kMultiply,           // rescale(a * b, result)
  kDivide,             // a times the reciprocal of b, rescaled by `result`. Integers truncate.
  kSquaredDifference,  // rescale((A - B)^2, result). Not clamped for floats and plain integers.
  kPrelu,              // rescale(a, first) if a >= 0, else rescale(a * b, result)
  // These are never clamped, and only kCompare heeds any quantisation.
  kMaximum,  // A NaN in either gives NaN.
  kMinimum,
  kFloorDivide,
  kFloorModulo,
  kCompare,  // A bool: whether `truth` has the bit of the outcome of comparing A with B.
  kLogical,  // A bool: bit n of `truth`, where n of the two bools are true.
  kKeep,     // Never asked for, and nor is kMerge. They hold the released values in place.
  kMerge,
  kTotal,  // The sum as int16. With int8 second, kAdd takes such a sum to int8.
  kPower,  // a^b, for floats and int32. A negative power of an integer is truncated.
};

// The bits of `truth` for kCompare.
constexpr uint8_t kLess = 1;
constexpr uint8_t kEqual = 2;
constexpr uint8_t kGreater = 4;
constexpr uint8_t kUnordered = 8;

struct BinaryKind {
  BinaryOp op;
  Lane first;
  Lane second = first;
};

// For elements of `bytes`. The left shift leaves room for the roundings that follow.
constexpr int32_t headroom_of(BinaryOp op, int32_t bytes) {
  if (op == BinaryOp::kSquaredDifference) return bytes == 1 ? 7 : 0;
  if (op == BinaryOp::kCompare) return bytes == 1 ? 8 : 14;
  return bytes == 1 ? 20 : 15;
}

// Whether an operation first rescales both inputs to A and B. Their multipliers are at most one
// half.
constexpr bool adds_terms(BinaryOp op) {
  return op == BinaryOp::kAdd || op == BinaryOp::kSubtract || op == BinaryOp::kSquaredDifference;
}

constexpr bool is_extreme(BinaryOp op) {
  return op == BinaryOp::kMaximum || op == BinaryOp::kMinimum;
}

// Whether an operation must heed BinaryParams::swapped. PRELU is never swapped.
constexpr bool has_order(BinaryOp op) {
  return op == BinaryOp::kSubtract || op == BinaryOp::kDivide || op == BinaryOp::kFloorDivide ||
         op == BinaryOp::kFloorModulo || op == BinaryOp::kCompare || op == BinaryOp::kPower;
}

// `first` describes Block::in, and `second` Binary::second. int16 has zero points of 0 wherever a
// product of two would overflow.
struct BinaryParams {
  Multiplier first;
  Multiplier second;
  Multiplier result;
  int16_t first_zero_point = 0;
  int16_t second_zero_point = 0;
  int16_t zero_point = 0;
  uint8_t truth = 0;
  bool swapped = false;  // Block::in is the right-hand operand, and Binary::second the left.
  ClampRange limits;     // For int64, int32's ends stand for no limit.

  void swap_operands() {
    swap(first, second);
    swap(first_zero_point, second_zero_point);
    swapped = !swapped;
  }
};

struct Binary : Block {
  const uint8_t* second;
  int32_t second_row_step;
  int32_t second_pixel_step;
  bool second_is_scalar;  // One value of the second input serves all the lanes of a pixel.
};

struct BinaryLoop {
  void (*combine)(const Binary&, const BinaryParams&);
  // Integer divisions have this. If it is true, the block must not be combined.
  bool (*has_zero_divisor)(const Binary&, const BinaryParams&) = nullptr;
};

}  // namespace tarn

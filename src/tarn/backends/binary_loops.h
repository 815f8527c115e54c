// The inner loops with two inputs, under the rules of loops.h. `out` may equal an input that isn't
// broadcast.
#pragma once

#include "tarn/backends/linked.h"

namespace tarn {

enum class BinaryOp : uint8_t { kAdd, kMultiply };

struct BinaryKind {
  BinaryOp op;
  Lane element;
};

// Quantised, with a and b less their zero points, before the output's zero point and the clamp:
//   kAdd: rescale(rescale(a << 20, first) + rescale(b << 20, second), result)
//   kMultiply: rescale(a * b, result)
struct BinaryParams {
  Multiplier first;
  Multiplier second;
  Multiplier result;
  int16_t first_zero_point = 0;
  int16_t second_zero_point = 0;
  int32_t zero_point = 0;
  Limits limits;
};

constexpr int32_t kAddHeadroomBits = 20;

struct Binary : Block {
  const uint8_t* second;
  int32_t second_row_step;
  int32_t second_pixel_step;
  bool second_is_scalar;  // One value of the second input serves all the lanes of a pixel.
};

struct BinaryLoop {
  void (*combine)(const Binary&, const BinaryParams&);
};

constexpr bool is_linked(const BinaryLoop* /*family*/, BinaryOp op, Lane element, Lane /*result*/) {
  return has_elements(element) &&
         has_operator(op == BinaryOp::kAdd ? Builtin::kAdd : Builtin::kMul);
}

}  // namespace tarn

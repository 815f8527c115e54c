// Networks that are uint8 throughout. Each of their operators runs as its int8 form, between steps
// that flip its tensors. A pass removes the flips that undo each other.
#pragma once

#include "tarn/compiler/operators/operator.h"
#include "tarn/kernels/core/window.h"

namespace tarn::ops {

// For an operator with kTakesUint8, whose first input is that. Weights stay uint8.
Status prepare_as_int8(Operation& op, const Operator& definition);

TARN_INLINE bool has_unsigned_weights(const Operation& op) {
  return kHasUint8Layers && op.stands_for_uint8 && op.inputs[1].type == Type::kUint8;
}

// For such weights, once the output has its shape. A fully connected layer has a window of one.
Status emit_unsigned_product(Operation& op, int8_t activation_field, const Window& window);
Status emit_unsigned_depthwise(Operation& op, int8_t activation_field, const Window& window);

}  // namespace tarn::ops

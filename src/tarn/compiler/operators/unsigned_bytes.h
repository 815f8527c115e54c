// Networks that are uint8 throughout. Each of their operators runs as its int8 form, between steps
// that flip its tensors. A pass removes the flips that undo each other.
#pragma once

#include "tarn/compiler/operators/operator.h"
#include "tarn/kernels/core/window.h"

namespace tarn {

struct Graph;

struct Uint8Layers {
  // For an operator with kTakesUint8, whose first input is that. Weights stay uint8.
  Status (*prepare_as_int8)(Operation& op, const Operator& definition);
  // For such weights, once the output has its shape. A fully connected layer has a window of one.
  Status (*emit_product)(Operation& op, int8_t activation_field, const Window& window);
  Status (*emit_depthwise)(Operation& op, int8_t activation_field, const Window& window);
  void (*cancel_flips)(Graph graph);
};

extern const Uint8Layers kUint8Layers;

TARN_INLINE bool has_unsigned_weights(const Operation& op) {
  return kHasUint8Layers && op.uint8_layers != nullptr && op.inputs[1].type == Type::kUint8;
}

}  // namespace tarn

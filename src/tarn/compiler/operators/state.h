// Operators that keep state or steer the inference.
#pragma once

#include "tarn/compiler/operators/operator.h"

namespace tarn::ops {

// Gives the operator a variable of its own, with the type and shape of `state`. It starts as zeros.
// `number` tells the operator's first from its second.
Status use_own_state(Operation& op, Tensor* state, int32_t number = 0);

// A copy of `tensor` with `box` at a position that another step works out: see
// kernels/movement/update_slice.h. `start` is that step's one or two inputs.
void emit_update(Operation& op, const Tensor& box, const Operand* start, int32_t joined_axis,
                 Tensor* tensor);

// state.cc
Status variable_handle(Operation& op);
Status read_variable(Operation& op);
Status assign_variable(Operation& op);
Status circular_buffer(Operation& op);
Status dynamic_update_slice(Operation& op);

// control_flow.cc
Status branch(Operation& op);
Status loop(Operation& op);
Status call_once(Operation& op);
Status composite(Operation& op);

}  // namespace tarn::ops

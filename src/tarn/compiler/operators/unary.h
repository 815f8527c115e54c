// The operators that take each element by itself, and the steps of theirs that others need too.
#pragma once

#include "tarn/compiler/operators/operator.h"

namespace tarn::ops {

// The output has the input's type.
Status function(Operation& op, UnaryOp kind);
Status gelu(Operation& op);
Status rectify(Operation& op, Activation activation);
Status rectify_to_1(Operation& op);
Status leaky_relu(Operation& op);
Status logical_not(Operation& op);

Status quantize(Operation& op);
Status dequantize(Operation& op);
Status cast(Operation& op);

// A step that gives the quantised `input` the type and the quantisation of `result`.
Status emit_requantize(Operation& op, const Tensor& input, const Tensor& result);

// If `input` and the output are quantised in different ways, it becomes a requantised copy.
Status match_output_quantization(Operation& op, Tensor* input);

// The quantisations of the first input and the output. Reading them also gives the output that
// input's shape.
struct Ends {
  Quantization input;
  Quantization output;
};
Status read_ends(Operation& op, Ends* ends);

// For an operator whose range is fixed, and its output's quantisation with it.
Status require_output_quantization(Operation& op, int32_t steps_per_unit, int32_t zero_point);

Status refuse_type(Operation& op, Type type);
// Of the first input and the output.
Status refuse_conversion(Operation& op);

// ratio * 2^exponent, for a ratio that was already rounded to a float and may have any sign or
// size.
Multiplier float_multiplier(float ratio, int32_t exponent = 0);

}  // namespace tarn::ops

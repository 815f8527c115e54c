// Operators whose outputs each depend on one place in their inputs, and softmax.
#pragma once

#include "reference/arithmetic.h"

namespace reference {

// Both broadcast as NumPy does.
Tensor add(const Tensor& a, const Tensor& b, Activation activation, const Format& format);
Tensor multiply(const Tensor& a, const Tensor& b, Activation activation, const Format& format);

Tensor leaky_relu(const Tensor& input, float alpha, const Format& format);

// From float, or from another quantisation.
Tensor quantize(const Tensor& input, const Format& format);

// It takes weights with a scale for each channel too.
Tensor dequantize(const Tensor& input);

// Along the last axis, in real arithmetic.
Tensor softmax(const Tensor& input, float beta, const Format& format);

}  // namespace reference

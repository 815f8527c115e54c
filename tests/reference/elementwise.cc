#include "reference/elementwise.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace reference {
namespace {

Shape common_shape(const Shape& a, const Shape& b) {
  Shape longer = a.size() >= b.size() ? a : b;
  const Shape& shorter = a.size() >= b.size() ? b : a;
  for (size_t axis = 0; axis < shorter.size(); ++axis) {
    if (shorter[axis] != 1) longer[longer.size() - shorter.size() + axis] = shorter[axis];
  }
  return longer;
}

Wide steps_of(const Tensor& tensor, size_t index) {
  return tensor.integers[index] - tensor.quantization.zero_point;
}

void push_steps(Tensor& tensor, Wide steps) {
  tensor.push_saturated(steps + tensor.quantization.zero_point);
}

// Calls push(output, offset in a, offset in b) for each element of the output.
template <class Push>
Tensor broadcast(const Tensor& a, const Tensor& b, Activation activation, const Format& format,
                 Push push) {
  Tensor output(format, common_shape(a.shape, b.shape));
  Shape index(output.shape.size());
  for (size_t left = output.count(); left > 0; --left, advance(index, output.shape)) {
    push(output, broadcast_offset(index, a.shape), broadcast_offset(index, b.shape));
  }
  activate(output, activation);
  return output;
}

}  // namespace

Tensor add(const Tensor& a, const Tensor& b, Activation activation, const Format& format) {
  // Quantised inputs meet in a unit of 2^-19 of the coarser one's step.
  constexpr int kFinerBits = 20;
  const double unit = 2.0 * std::max(a.quantization.scale, b.quantization.scale);
  const Factor from_a = usable_factor(a.quantization.scale / unit);
  const Factor from_b = usable_factor(b.quantization.scale / unit);
  const Factor to_output = usable_factor(std::ldexp(unit, -kFinerBits) / format.quantization.scale);
  Tensor result = broadcast(a, b, activation, format, [&](Tensor& output, size_t i, size_t j) {
    if (output.is_float()) {
      output.push_real(a.reals[i] + b.reals[j]);
      return;
    }
    const Wide sum = multiply(steps_of(a, i) * power_of_two(kFinerBits), from_a) +
                     multiply(steps_of(b, j) * power_of_two(kFinerBits), from_b);
    push_steps(output, multiply(sum, to_output));
  });
  // The terms' errors add up, and the least of them can tip the sum's rounding.
  const double inherited = a.slack + b.slack;
  if (result.is_float() && inherited > 0)
    result.slack = inherited + FLT_EPSILON * largest_magnitude(result);
  return result;
}

Tensor multiply(const Tensor& a, const Tensor& b, Activation activation, const Format& format) {
  const Factor factor = usable_factor(static_cast<double>(a.quantization.scale) *
                                      b.quantization.scale / format.quantization.scale);
  return broadcast(a, b, activation, format, [&](Tensor& output, size_t i, size_t j) {
    if (output.is_float()) {
      output.push_real(a.reals[i] * b.reals[j]);
    } else {
      push_steps(output, multiply(steps_of(a, i) * steps_of(b, j), factor));
    }
  });
}

Tensor leaky_relu(const Tensor& input, float alpha, const Format& format) {
  Tensor output(format, input.shape);
  for (const double value : input.reals) output.push_real(value > 0 ? value : value * alpha);

  // TFLM works both ratios out in float, and applies a negative slope's sign last.
  const Factor above = usable_factor(input.quantization.scale / format.quantization.scale);
  const Factor below =
      usable_factor(input.quantization.scale * std::abs(alpha) / format.quantization.scale);
  for (size_t i = 0; i < input.integers.size(); ++i) {
    const Wide steps = steps_of(input, i);
    push_steps(output,
               steps >= 0 ? multiply(steps, above) : multiply(steps, below) * (alpha < 0 ? -1 : 1));
  }
  return output;
}

Tensor quantize(const Tensor& input, const Format& format) {
  Tensor output(format, input.shape);
  for (const double value : input.reals) {
    // The quotient is a float's, which decides near ties.
    const float steps = std::round(static_cast<float>(value) / format.quantization.scale);
    push_steps(output, std::isnan(steps) ? 0 : static_cast<int>(std::clamp(steps, -1e9F, 1e9F)));
  }
  const Factor factor =
      usable_factor(static_cast<double>(input.quantization.scale) / format.quantization.scale);
  for (size_t i = 0; i < input.integers.size(); ++i) {
    push_steps(output, multiply(steps_of(input, i), factor));
  }
  return output;
}

Tensor dequantize(const Tensor& input) {
  Tensor output({Type::kFloat32}, input.shape);
  Shape index(input.shape.size());
  for (size_t i = 0; i < input.integers.size(); ++i, advance(index, input.shape)) {
    const double scale = input.scale_of(index.empty() ? 0 : index[input.channel_axis]);
    output.push_real(scale * static_cast<double>(steps_of(input, i)));
  }
  // A little over the steps, since both sides are rounded to float.
  output.slack = 1.001 * input.slack * input.quantization.scale;
  return output;
}

Tensor softmax(const Tensor& input, float beta, const Format& format) {
  Tensor output(format, input.shape);
  const size_t classes = input.shape.back();
  for (size_t first = 0; first < input.count(); first += classes) {
    double largest = -HUGE_VAL;
    for (size_t i = 0; i < classes; ++i) largest = std::max(largest, input.real(first + i));
    const auto weight = [&](size_t i) {
      return std::exp(beta * (input.real(first + i) - largest));
    };
    double sum = 0;
    for (size_t i = 0; i < classes; ++i) sum += weight(i);
    for (size_t i = 0; i < classes; ++i) output.push_real(weight(i) / sum);
  }
  if (output.is_float()) {
    output.allow_float_rounding(0);
  } else {
    output.slack = 1;
  }
  return output;
}

}  // namespace reference

#include "reference/tensor.h"

#include <algorithm>
#include <cmath>
#include <sstream>
#include <utility>

namespace reference {

const TypeFacts& facts_of(Type type) {
  static constexpr TypeFacts kFacts[] = {{"float32", 4, false, 0, 0},
                                         {"int8", 1, true, -128, 127},
                                         {"uint8", 1, true, 0, 255},
                                         {"int16", 2, true, -32768, 32767},
                                         {"int32", 4, false, INT32_MIN, INT32_MAX},
                                         {"int64", 8, false, INT64_MIN, INT64_MAX},
                                         {"bool", 1, false, 0, 1}};
  return kFacts[static_cast<int>(type)];
}

size_t count_of(const Shape& shape) {
  size_t count = 1;
  for (const int size : shape) count *= size;
  return count;
}

void advance(Shape& index, const Shape& shape) {
  for (size_t axis = shape.size(); axis-- > 0;) {
    if (++index[axis] < shape[axis]) return;
    index[axis] = 0;
  }
}

size_t broadcast_offset(const Shape& index, const Shape& shape) {
  const size_t missing = index.size() - shape.size();
  size_t offset = 0;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    offset = offset * shape[axis] + (shape[axis] == 1 ? 0 : index[missing + axis]);
  }
  return offset;
}

std::string to_string(const std::vector<int>& numbers) {
  std::string text;
  for (const int number : numbers) text += (text.empty() ? "" : ", ") + std::to_string(number);
  return "[" + text + "]";
}

std::string to_string(const Format& format) {
  if (!facts_of(format.type).quantized) return facts_of(format.type).name;
  std::ostringstream text;
  text.precision(9);
  text << facts_of(format.type).name << "(scale " << format.quantization.scale << ", zero point "
       << format.quantization.zero_point << ")";
  return text.str();
}

Tensor::Tensor(const Format& format, Shape dimensions)
    : Format(format), shape(std::move(dimensions)) {}

float Tensor::scale_of(size_t channel) const {
  return channel_scales.empty() ? quantization.scale : channel_scales[channel];
}

double Tensor::real(size_t index) const {
  if (is_float()) return reals[index];
  return (static_cast<double>(integers[index]) - quantization.zero_point) * quantization.scale;
}

void Tensor::push_real(double value) {
  if (is_float()) {
    reals.push_back(static_cast<float>(value));
    return;
  }
  const double steps = std::isnan(value) ? 0 : std::round(value / quantization.scale);
  push_saturated(static_cast<int64_t>(std::clamp(steps, -1e15, 1e15)) + quantization.zero_point);
}

void Tensor::push_saturated(__int128 stored) {
  const TypeFacts& facts = facts_of(type);
  integers.push_back(
      static_cast<int64_t>(std::clamp<__int128>(stored, facts.lowest, facts.highest)));
}

void Tensor::allow_float_rounding(double largest_sum) {
  slack = std::max(1e-4 * largest_magnitude(*this), 1e-6 * largest_sum);
}

double largest_magnitude(const Tensor& tensor) {
  double largest = 0;
  for (const double value : tensor.reals) {
    if (std::isfinite(value)) largest = std::max(largest, std::abs(value));
  }
  return largest;
}

}  // namespace reference

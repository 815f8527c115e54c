// The oracle's tensors. Nothing in this folder includes or links anything from src/.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace reference {

enum class Type { kFloat32, kInt8, kUint8, kInt16, kInt32, kInt64, kBool };

struct TypeFacts {
  const char* name;
  int bytes;
  bool quantized;
  int64_t lowest;  // Both ends are 0 for float.
  int64_t highest;
};

const TypeFacts& facts_of(Type type);

using Shape = std::vector<int>;

size_t count_of(const Shape& shape);

// Steps `index` to the next element in row-major order.
void advance(Shape& index, const Shape& shape);

// Where `index` lies in a tensor of `shape`, which is broadcast to the index's rank and sizes.
size_t broadcast_offset(const Shape& index, const Shape& shape);

std::string to_string(const std::vector<int>& numbers);

struct Quantization {
  float scale = 1;
  int zero_point = 0;
};

// How an operator's result is stored.
struct Format {
  Type type = Type::kFloat32;
  Quantization quantization = {};
};

std::string to_string(const Format& format);

struct Tensor : Format {
  Shape shape;
  // One of these two holds the elements.
  std::vector<int64_t> integers;
  std::vector<double> reals;
  // For weights and biases, in place of the one scale.
  std::vector<float> channel_scales;
  int channel_axis = 0;
  // How far a correct engine's stored values may lie from these.
  double slack = 0;

  Tensor() = default;
  // It has no elements until they are pushed.
  Tensor(const Format& format, Shape dimensions);

  bool is_float() const { return type == Type::kFloat32; }
  size_t count() const { return count_of(shape); }
  float scale_of(size_t channel) const;

  // The number that an element stands for, by the tensor's one scale.
  double real(size_t index) const;

  // Appends the nearest value that the type has.
  void push_real(double value);
  void push_saturated(__int128 stored);

  // Sets a float tensor's slack. `largest_sum` is the most that any element's terms add up to
  // without their signs: where they cancel, no order of summing is accurate relative to the result.
  void allow_float_rounding(double largest_sum);
};

// Among the finite elements.
double largest_magnitude(const Tensor& tensor);

}  // namespace reference

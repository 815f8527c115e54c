#include "support/random_tensors.h"

#include <algorithm>
#include <cmath>

namespace tarn::test {
namespace {

constexpr double kFloatReach = 8;

int random_zero_point(ref::Type type, Random& random) {
  const ref::TypeFacts& facts = ref::facts_of(type);
  if (type == ref::Type::kInt16 && !random.one_in(4)) return 0;
  if (random.one_in(6)) return static_cast<int>(random.pick({facts.lowest, facts.highest}));
  return static_cast<int>(random.between64(facts.lowest, facts.highest));
}

// Appends the value that lies `share` of the way from the type's lowest to its highest.
void push_share(ref::Tensor& tensor, double share) {
  if (tensor.is_float()) {
    tensor.push_real(kFloatReach * (2 * share - 1));
    return;
  }
  const ref::TypeFacts& facts = ref::facts_of(tensor.type);
  const ref::Wide values = ref::Wide{facts.highest} - facts.lowest + 1;
  tensor.push_saturated(facts.lowest + (static_cast<int64_t>(share * 0x1p53) * values >> 53));
}

template <class Share>
ref::Tensor tensor_of(const ref::Format& format, const ref::Shape& shape, Share share) {
  ref::Tensor tensor(format, shape);
  for (size_t left = tensor.count(); left > 0; --left) push_share(tensor, share());
  return tensor;
}

ref::Tensor sloping_tensor(const ref::Format& format, const ref::Shape& shape, Random& random) {
  std::vector<bool> falls;
  while (falls.size() < shape.size()) falls.push_back(random.one_in(2));
  ref::Shape index(shape.size());
  return tensor_of(format, shape, [&] {
    double height = random.real(0, 0.02);
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      const double along = (index[axis] + 0.5) / shape[axis];
      height += (falls[axis] ? 1 - along : along) / static_cast<double>(shape.size());
    }
    ref::advance(index, shape);
    return height;
  });
}

}  // namespace

ref::Format random_format(ref::Type type, Random& random) {
  const ref::TypeFacts& facts = ref::facts_of(type);
  if (!facts.quantized) return {type};
  const double scale =
      random.spread_real(2, 40) / static_cast<double>(facts.highest - facts.lowest);
  // Powers of two make exact ties, where roundings differ.
  const double chosen = random.one_in(4) ? std::exp2(std::round(std::log2(scale))) : scale;
  return {type, {static_cast<float>(chosen), random_zero_point(type, random)}};
}

ref::Format rescaled_format(const ref::Format& format, double ratio, Random& random) {
  if (!ref::facts_of(format.type).quantized) return format;
  const double chosen = random.one_in(4) ? std::exp2(std::round(std::log2(ratio)))
                                         : ratio * random.spread_real(0.4, 2.5);
  const int zero_point =
      random.one_in(2) ? format.quantization.zero_point : random_zero_point(format.type, random);
  return {format.type, {static_cast<float>(format.quantization.scale * chosen), zero_point}};
}

ref::Activation random_activation(Random& random) {
  if (random.one_in(2)) return ref::Activation::kNone;
  return random.pick(
      {ref::Activation::kRelu, ref::Activation::kReluMinus1To1, ref::Activation::kRelu6});
}

ref::Tensor uniform_tensor(const ref::Format& format, const ref::Shape& shape, Random& random) {
  const ref::TypeFacts& facts = ref::facts_of(format.type);
  ref::Tensor tensor(format, shape);
  for (size_t left = tensor.count(); left > 0; --left) {
    if (tensor.is_float()) {
      tensor.push_real(random.real(-2, 2));
    } else {
      tensor.integers.push_back(random.between64(facts.lowest, facts.highest));
    }
  }
  return tensor;
}

ref::Tensor patterned_tensor(const ref::Format& format, const ref::Shape& shape, Random& random) {
  const double level = random.real(0, 1);
  const int rarity = random.spread_between(2, 500);
  switch (random.between(0, 5)) {
    case 0:
      return sloping_tensor(format, shape, random);
    case 1:
      return tensor_of(format, shape, [&] { return level * random.between(5, 8) / 8; });
    case 2:
      return tensor_of(format, shape,
                       [&] { return random.one_in(rarity) == (level < 0.5) ? 1.0 : 0.0; });
    case 3:
      return tensor_of(format, shape,
                       [&] { return random.one_in(rarity) ? random.real(0, 1) : level; });
    default:
      return uniform_tensor(format, shape, random);
  }
}

ref::Tensor factor_tensor(ref::Type type, const ref::Shape& shape, size_t terms, Random& random) {
  ref::Format format{type};
  if (!ref::facts_of(type).quantized && type != ref::Type::kFloat32) {
    // A product that wraps becomes zero after a few dozen even factors.
    ref::Tensor tensor = uniform_tensor(format, shape, random);
    for (int64_t& value : tensor.integers) value |= 1;
    return tensor;
  }
  if (type != ref::Type::kFloat32) {
    const int steps_in_one = random.between(20, 50) * (type == ref::Type::kInt16 ? 256 : 1);
    const int middle = type == ref::Type::kUint8 ? 128 : 0;
    format.quantization = {1.0F / static_cast<float>(steps_in_one),
                           middle + random.between(-20, 20)};
  }
  ref::Tensor tensor(format, shape);
  const double reach = 0.7 / std::sqrt(static_cast<double>(terms) + 1);
  const int zero_rarity = 20 * static_cast<int>(terms + 1);
  for (size_t left = tensor.count(); left > 0; --left) {
    const double sign = random.one_in(zero_rarity) ? 0 : random.pick({-1, 1});
    tensor.push_real(sign * std::exp(random.real(-reach, reach)));
  }
  return tensor;
}

ref::Tensor constant_tensor(const ref::Format& format, const ref::Shape& shape, int64_t stored) {
  return integer_tensor(format, shape, std::vector<int64_t>(ref::count_of(shape), stored));
}

ref::Tensor float_tensor(const ref::Shape& shape, const std::vector<double>& values) {
  ref::Tensor tensor({ref::Type::kFloat32}, shape);
  for (const double value : values) tensor.push_real(value);
  return tensor;
}

ref::Tensor integer_tensor(const ref::Format& format, const ref::Shape& shape,
                           const std::vector<int64_t>& values) {
  ref::Tensor tensor(format, shape);
  tensor.integers = values;
  return tensor;
}

void sprinkle_non_finite(ref::Tensor& tensor, Random& random) {
  const int rarity = random.spread_between(1, 100);
  const double favourite = random.pick<double>({NAN, NAN, INFINITY, -INFINITY});
  for (double& value : tensor.reals) {
    if (!random.one_in(rarity)) continue;
    value = random.one_in(4) ? random.pick<double>({NAN, -NAN, INFINITY, -INFINITY}) : favourite;
  }
}

ref::Shape random_shape(int rank, int most_elements, Random& random) {
  ref::Shape shape;
  int room = most_elements;
  for (int axes_left = rank; axes_left > 0; --axes_left) {
    const int even_share = static_cast<int>(std::pow(room, 1.0 / axes_left));
    const int size = random.one_in(4) ? random.spread_between(1, room)
                                      : random.between(1, std::min(even_share + 1, room));
    room /= size;
    shape.insert(shape.begin() + random.between64(0, shape.size()), size);
  }
  return shape;
}

}  // namespace tarn::test

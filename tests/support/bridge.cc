#include "support/bridge.h"

#include <cstring>

namespace tarn::test {
namespace {

template <class Stored, class Value>
Bytes encode_as(const std::vector<Value>& values) {
  Bytes bytes(values.size() * sizeof(Stored));
  for (size_t i = 0; i < values.size(); ++i) {
    const auto stored = static_cast<Stored>(values[i]);
    std::memcpy(&bytes[i * sizeof stored], &stored, sizeof stored);
  }
  return bytes;
}

template <class Stored, class Value>
void decode_as(const Bytes& bytes, std::vector<Value>& values) {
  values.resize(bytes.size() / sizeof(Stored));
  for (size_t i = 0; i < values.size(); ++i) {
    Stored stored;
    std::memcpy(&stored, &bytes[i * sizeof stored], sizeof stored);
    values[i] = stored;
  }
}

}  // namespace

Type to_tarn(ref::Type type) {
  constexpr Type kTypes[] = {Type::kFloat32, Type::kInt8,  Type::kUint8, Type::kInt16,
                             Type::kInt32,   Type::kInt64, Type::kBool};
  return kTypes[static_cast<int>(type)];
}

Shape to_tarn(const ref::Shape& shape) {
  Shape result;
  for (const int size : shape) result.dims[result.rank++] = size;
  return result;
}

Quantization to_tarn(ref::Quantization quantization) {
  return {quantization.scale, quantization.zero_point};
}

Activation to_tarn(ref::Activation activation) {
  constexpr Activation kActivations[] = {Activation::kNone, Activation::kRelu,
                                         Activation::kReluMinus1To1, Activation::kRelu6};
  return kActivations[static_cast<int>(activation)];
}

ref::Shape dimensions_of(const Shape& shape) { return {shape.dims, shape.dims + shape.rank}; }

Bytes encode(const ref::Tensor& tensor) {
  if (tensor.is_float()) return encode_as<float>(tensor.reals);
  switch (ref::facts_of(tensor.type).bytes) {
    case 1:
      return encode_as<uint8_t>(tensor.integers);
    case 2:
      return encode_as<int16_t>(tensor.integers);
    case 4:
      return encode_as<int32_t>(tensor.integers);
    default:
      return encode_as<int64_t>(tensor.integers);
  }
}

ref::Tensor decode(const Bytes& bytes, const ref::Tensor& like) {
  ref::Tensor tensor(like, like.shape);
  switch (like.type) {
    case ref::Type::kFloat32:
      decode_as<float>(bytes, tensor.reals);
      break;
    case ref::Type::kInt8:
      decode_as<int8_t>(bytes, tensor.integers);
      break;
    case ref::Type::kInt16:
      decode_as<int16_t>(bytes, tensor.integers);
      break;
    case ref::Type::kInt32:
      decode_as<int32_t>(bytes, tensor.integers);
      break;
    case ref::Type::kInt64:
      decode_as<int64_t>(bytes, tensor.integers);
      break;
    default:
      decode_as<uint8_t>(bytes, tensor.integers);
  }
  return tensor;
}

}  // namespace tarn::test

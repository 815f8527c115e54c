#include "tarn/kernels/core/clamp_range.h"

namespace tarn {
namespace {

ClampRange range_of(Type type) {
  switch (type) {
    case Type::kInt8:
      return {INT8_MIN, INT8_MAX};
    case Type::kUint8:
      return {0, UINT8_MAX};
    case Type::kInt16:
      return {INT16_MIN, INT16_MAX};
    default:
      return {0, 1};
  }
}

}  // namespace

Status check_quantization(Type type, Quantization quantization) {
  if (!is_quantized(type)) return {};
  if (!is_valid_scale(quantization.scale)) {
    return {Code::kInvalidArgument, "a quantisation scale must be positive and finite"};
  }
  const ClampRange range = range_of(type);
  if (quantization.zero_point < range.low || quantization.zero_point > range.high) {
    return {Code::kInvalidArgument, "a zero point must be within the range of its type"};
  }
  return {};
}

ClampRange clamp_range_of(Type type, Quantization quantization, Activation activation) {
  // As bits, since -ffast-math has no infinite floats.
  constexpr int32_t kOneBits = 0x3F800000;
  constexpr int32_t kSixBits = 0x40C00000;
  static constexpr ClampRange kRanges[] = {{kMinusInfinityBits, kInfinityBits},
                                           {0, kInfinityBits},
                                           {INT32_MIN | kOneBits, kOneBits},
                                           {0, kSixBits}};
  const ClampRange real = kRanges[static_cast<int>(activation)];
  if (type == Type::kFloat32) return real;

  const ClampRange range = range_of(type);
  if (activation == Activation::kNone) return range;
  const auto stored = [&](int32_t bits) {
    const ExactFloat bound = bit_cast<float>(opaque(bits));
    return quantization.zero_point + round_to_int(bound / quantization.scale);
  };
  return {max(range.low, stored(real.low)), min(range.high, stored(real.high))};
}

}  // namespace tarn

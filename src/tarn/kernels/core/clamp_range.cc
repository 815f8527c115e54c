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
  static constexpr float kLow[] = {lowest<float>(), 0, -1, 0};
  static constexpr float kHigh[] = {highest<float>(), highest<float>(), 1, 6};
  const float low = kLow[static_cast<int>(activation)];
  const float high = kHigh[static_cast<int>(activation)];
  if (type == Type::kFloat32) return {bit_cast<int32_t>(low), bit_cast<int32_t>(high)};

  const ClampRange range = range_of(type);
  if (activation == Activation::kNone) return range;
  return {max(range.low, quantization.zero_point + round_to_int(low / quantization.scale)),
          min(range.high, quantization.zero_point + round_to_int(high / quantization.scale))};
}

}  // namespace tarn

#include "tarn/compiler/operators/sum_bounds.h"

namespace tarn::ops {

SumBounds bounds_of(const uint8_t* row, int32_t depth, int32_t input_zero_point) {
  SumBounds bounds;
  for (int32_t k = 0; k < depth; ++k) {
    const auto weight = load<int8_t>(row, k);
    const int32_t ends[] = {weight * (INT8_MIN - input_zero_point),
                            weight * (INT8_MAX - input_zero_point)};
    bounds.low += min(ends[0], ends[1]);
    bounds.high += max(ends[0], ends[1]);
    bounds.has_lowest_weight |= weight == INT8_MIN;
  }
  return bounds;
}

bool has_bounded_sums(const Requantization& requantization, const uint8_t* weights, int32_t depth) {
  constexpr int64_t kLimit = 1 << (kBoundedSumBits - 1);
  if (requantization.element != Lane::kI8 || !requantization.shrinks) return false;
  for (int32_t channel = 0; channel < requantization.channel_count; ++channel) {
    const SumBounds sums =
        bounds_of(weights + channel * depth, depth, requantization.input_zero_point);
    if (sums.has_lowest_weight || sums.low < -kLimit || sums.high >= kLimit) return false;
  }
  return true;
}

ChannelStage::ChannelStage(const Requantization& layer, const uint8_t* constants, int32_t channel)
    : own_(layer.part({channel, channel + 1})) {
  own_.fill_table(constants, table_);
  channels_ = own_.channels_from(0, constants, table_);
}

bool is_rectified(const Requantization& requantization, const uint8_t* constants) {
  if (requantization.limits.low < requantization.zero_point) return false;
  for (int32_t channel = 0; channel < requantization.channel_count; ++channel) {
    const ChannelStage stage(requantization, constants, channel);
    if (!is_rectifiable(stage.channels().multiplier(0), stage.bias())) return false;
  }
  return true;
}

}  // namespace tarn::ops

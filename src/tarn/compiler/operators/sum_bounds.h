// What a layer's int8 weights and its input's range prove about its sums. Reading every weight
// takes too long on a device, so only a host that compiles ahead of time asks.
#pragma once

#include "tarn/kernels/convolution/requantization.h"

namespace tarn::ops {

struct SumBounds {
  int64_t low = 0;
  int64_t high = 0;
  bool has_lowest_weight = false;  // Converters leave -128 out.
};

// Of one channel's products, without its bias.
SumBounds bounds_of(const uint8_t* row, int32_t depth, int32_t input_zero_point);

// For MatmulKind::bounded_sums.
bool has_bounded_sums(const Requantization& requantization, const uint8_t* weights, int32_t depth);

// One channel's bias and multiplier, as micro-kernels will get them.
class ChannelStage {
 public:
  ChannelStage(const Requantization& layer, const uint8_t* constants, int32_t channel);
  ChannelStage(const ChannelStage&) = delete;
  ChannelStage& operator=(const ChannelStage&) = delete;

  const Channels& channels() const { return channels_; }
  int32_t bias() const { return channels_.bias == nullptr ? 0 : load<int32_t>(channels_.bias); }

 private:
  Requantization own_;
  uint8_t table_[Requantization::kMaxTableBytesEach];
  Channels channels_;
};

// What MatmulKind::rectifies says.
bool is_rectified(const Requantization& requantization, const uint8_t* constants);

}  // namespace tarn::ops

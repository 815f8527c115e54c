// The bias and output scaling that convolutions and fully connected layers share.
#pragma once

#include "tarn/backends/weighted_loops.h"
#include "tarn/kernels/region.h"

namespace tarn {

struct Weighting {
  static constexpr int32_t kNone = -1;
  static constexpr int32_t kTableBytesEach = 5;

  int32_t channel_count = 0;
  // Offsets in the model.
  int32_t bias = kNone;
  int32_t weight_scales = kNone;  // A float for each channel. Otherwise `multiplier` serves all.
  float input_scale = 1;
  float output_scale = 1;
  int32_t multiplier = 0;
  Limits limits;
  int8_t shift = 0;
  int8_t input_zero_point = 0;
  int8_t zero_point = 0;
  Lane element = Lane::kF32;

  // The table has an int32 multiplier for each channel, then an int8 shift for each.
  int32_t table_bytes() const {
    return weight_scales == kNone ? 0 : channel_count * kTableBytesEach;
  }
  void fill_table(const uint8_t* model, uint8_t* table) const;

  // As if the layer had only these channels.
  Weighting part(Range channels) const {
    Weighting result = *this;
    result.channel_count = channels.size();
    if (bias != kNone) result.bias += channels.begin * 4;
    if (weight_scales != kNone) result.weight_scales += channels.begin * 4;
    return result;
  }

  Channels channels_from(int32_t first, const uint8_t* model, const uint8_t* table) const {
    Channels channels{bias == kNone ? nullptr : model + bias + first * 4,
                      reinterpret_cast<const uint8_t*>(&multiplier),
                      &shift,
                      weight_scales != kNone,
                      input_zero_point,
                      zero_point,
                      limits};
    if (channels.per_channel) {
      channels.multipliers = table + first * 4;
      channels.shifts = reinterpret_cast<const int8_t*>(table) + channel_count * 4 + first;
    }
    return channels;
  }
};

}  // namespace tarn

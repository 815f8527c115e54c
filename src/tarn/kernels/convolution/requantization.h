// The bias and output scaling that convolutions and fully connected layers share.
#pragma once

#include "tarn/backends/weighted_loops.h"
#include "tarn/kernels/core/kernel.h"

namespace tarn {

// Only floats, and DECODE, give a bias that isn't a constant.
constexpr bool kHasFedBiases = kHasFloat || has_operator(Builtin::kDecode);

struct Requantization {
  static constexpr int32_t kNone = -1;
  static constexpr int32_t kFed = -2;  // The bias is computed at run time, and is the third input.
  static constexpr int32_t kMaxTableBytesEach = 13;

  int32_t channel_count = 0;
  // Offsets among the constants.
  int32_t bias = kNone;
  int32_t weight_scales = kNone;  // A float for each channel. Otherwise `multiplier` serves all.
  float input_scale = 1;
  float output_scale = 1;
  int32_t multiplier = 0;
  ClampRange limits;
  int8_t shift = 0;
  int8_t input_zero_point = 0;
  int8_t zero_point = 0;
  Lane element = Lane::kF32;
  // As in Channels.
  bool shrinks = false;
  bool wide = false;
  bool rounds_once = false;
  int8_t bias_bytes = 0;  // In the model, if that isn't the sums' size.

  bool has_fed_bias() const { return kHasFedBiases && bias == kFed; }

  // Fills in the inputs after the first.
  TARN_INLINE_FOR_SPEED void describe_weights(const Extent& weights, Layout& layout) const {
    layout.inputs[1] = weights;
    layout.input_count = 2;
    layout.has_weights = true;
    if (has_fed_bias()) layout.inputs[layout.input_count++] = {1, 1, channel_count};
  }

  static Region bias_footprint(const Work& work) { return {{0, 1}, {0, 1}, work.region.channels}; }

  TARN_INLINE_FOR_SPEED void use_fed_bias(const Operands& operands, int32_t first,
                                          Channels* channels) const {
    if (has_fed_bias()) channels->bias = operands.inputs[2].at(0, 0, first);
  }

  int32_t sum_bytes() const { return kHasInt16 && wide ? 8 : 4; }

  // What micro-kernels get for a multiplier.
  Multiplier for_micro_kernels(Multiplier m) const;

  // The table has any biases that had to be converted, an int32 multiplier for each channel, then
  // an int8 shift for each.
  int32_t table_bytes() const {
    return converted_bias_bytes() + (weight_scales == kNone ? 0 : channel_count * 5);
  }
  void fill_table(const uint8_t* constants, uint8_t* table) const;

  // As if the layer had only these channels.
  Requantization part(Range channels) const {
    Requantization result = *this;
    result.channel_count = channels.size();
    if (bias >= 0) result.bias += channels.begin * (bias_bytes != 0 ? bias_bytes : sum_bytes());
    if (weight_scales != kNone) result.weight_scales += channels.begin * 4;
    return result;
  }

  TARN_INLINE_FOR_SPEED Channels channels_from(int32_t first, const uint8_t* constants,
                                               const uint8_t* table) const {
    const int32_t converted = converted_bias_bytes();
    const uint8_t* biases = nullptr;
    if (bias >= 0) biases = (converted != 0 ? table : constants + bias) + first * sum_bytes();
    const auto* multipliers = reinterpret_cast<const uint8_t*>(&multiplier);
    const int8_t* shifts = &shift;
    if (weight_scales != kNone) {
      multipliers = table + converted + first * 4;
      shifts = reinterpret_cast<const int8_t*>(table) + converted + channel_count * 4 + first;
    }
    return {biases,     multipliers, shifts,      weight_scales != kNone,
            shrinks,    wide,        rounds_once, input_zero_point,
            zero_point, limits};
  }

 private:
  static constexpr bool kConvertsBiases = kHasInt16 || kHasFloat;

  int32_t converted_bias_bytes() const {
    return kConvertsBiases && bias_bytes != 0 ? channel_count * sum_bytes() : 0;
  }
  void convert_biases(const uint8_t* from, uint8_t* to) const;
};

// For any parameters that start with a Requantization.
extern const TableFiller kRequantizationTable;

}  // namespace tarn

#include "tarn/kernels/weighting.h"

namespace tarn {

void Weighting::fill_table(const uint8_t* model, uint8_t* table) const {
  if (weight_scales == kNone) return;
  for (int32_t channel = 0; channel < channel_count; ++channel) {
    const auto scale = load<float>(model + weight_scales, channel);
    const Multiplier m = within_32_bits(multiplier_of(input_scale, scale, output_scale));
    store(table, channel, m.value);
    store(table + channel_count * 4, channel, static_cast<int8_t>(m.shift));
  }
}

}  // namespace tarn

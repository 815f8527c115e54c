#include "tarn/kernels/convolution/requantization.h"

#include <gtest/gtest.h>

#include <cfloat>
#include <vector>

#include "support/random.h"

namespace tarn::test {
namespace {

// Usual, or with a short mantissa, which makes ties, or of any size at all.
float any_scale(Random& random) {
  if (random.one_in(8)) return bit_cast<float>(random.between(1, bit_cast<int32_t>(FLT_MAX)));
  const auto bits = bit_cast<int32_t>(static_cast<float>(random.spread_real(1e-7, 10)));
  const int32_t low_bits = (1 << random.pick({0, 0, 8, 16, 23})) - 1;
  return bit_cast<float>(random.one_in(4) ? bits | low_bits : bits & ~low_bits);
}

// The table takes a short cut, which must never show.
TEST(Requantization, TableHoldsExactMultipliers) {
  constexpr int32_t kChannels = 2000;
  for_each_seed(500, [](Random& random) {
    std::vector<float> scales(kChannels);
    for (float& scale : scales) scale = any_scale(random);
    const auto* model = reinterpret_cast<const uint8_t*>(scales.data());
    Requantization w;
    w.channel_count = kChannels;
    w.weight_scales = 0;
    w.input_scale = any_scale(random);
    w.output_scale = any_scale(random);
    std::vector<uint8_t> table(w.table_bytes());
    w.fill_table(model, table.data());
    const Channels channels = w.channels_from(0, model, table.data());
    for (int32_t i = 0; i < kChannels; ++i) {
      const Multiplier wanted =
          within_32_bits(multiplier_of(w.input_scale, scales[i], w.output_scale));
      ASSERT_EQ(channels.multiplier(i).value, wanted.value) << i;
      ASSERT_EQ(channels.multiplier(i).shift, wanted.shift) << i;
    }
  });
}

}  // namespace
}  // namespace tarn::test

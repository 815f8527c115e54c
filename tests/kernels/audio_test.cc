// What tarn/audio.h promises about memory and wrong calls. tests/install compares each stage's
// results with TFLM's.
#include "tarn/audio.h"

#include <gtest/gtest.h>

#include <cmath>
#include <vector>

namespace {

namespace audio = tarn::audio;
using audio::Fft;
using testing::IsSubstring;

template <class T>
void check_tone(size_t length, double amplitude, double expected_peak, double tolerance) {
  constexpr tarn::Type kType = tarn::TypeOf<T>::kValue;
  constexpr size_t kBin = 1;
  // The memory is at an odd address, and ends where its vector does.
  std::vector<uint8_t> memory(1 + Fft::memory_bytes(kType, length));
  Fft fft;
  ASSERT_TRUE(
      fft.prepare(kType, length, Fft::Direction::kForward, {&memory[1], memory.size() - 1}).ok());
  std::vector<T> data(length + 2);
  for (size_t i = 0; i < length; ++i) {
    data[i] = static_cast<T>(amplitude * std::cos(2 * M_PI * kBin * i / length));
  }
  ASSERT_TRUE(fft.run(data.data(), length, data.data(), data.size()).ok());
  for (size_t i = 0; i < data.size(); ++i) {
    EXPECT_NEAR(data[i], i == 2 * kBin ? expected_peak : 0, tolerance) << length << " at " << i;
  }
}

TEST(Audio, AToneBecomesOneBinInPlace) {
  for (const size_t length : {4, 6, 30, 400, 512, 65536}) {
    check_tone<float>(length, 2, length, 1e-5 * length);
    check_tone<int16_t>(length, 20000, 10000, 16);
    check_tone<int32_t>(length, 2e9, 1e9, 16);
  }
}

TEST(Audio, AnFftRefusesWrongCalls) {
  constexpr tarn::Type kType = tarn::Type::kInt16;
  alignas(8) uint8_t memory[Fft::memory_bytes(kType, 16)];
  int16_t data[18] = {};
  Fft fft;
  const auto prepare = [&](tarn::Type type, size_t length, size_t bytes) {
    return fft.prepare(type, length, Fft::Direction::kForward, {memory, bytes}).message();
  };
  EXPECT_PRED_FORMAT2(IsSubstring, "not been prepared", fft.run(data, 16, data, 18).message());
  EXPECT_PRED_FORMAT2(IsSubstring, "type", prepare(tarn::Type::kInt8, 16, sizeof memory));
  EXPECT_PRED_FORMAT2(IsSubstring, "2, 3", prepare(kType, 14, sizeof memory));
  EXPECT_PRED_FORMAT2(IsSubstring, "less memory", prepare(kType, 16, sizeof memory - 1));
  ASSERT_STREQ(prepare(kType, 16, sizeof memory), "ok");
  EXPECT_PRED_FORMAT2(IsSubstring, "at most", fft.run(data, 17, data, 18).message());
  EXPECT_PRED_FORMAT2(IsSubstring, "fewer", fft.run(data, 16, data, 17).message());
  EXPECT_PRED_FORMAT2(IsSubstring, "null", fft.run<int16_t>(nullptr, 16, data, 18).message());
  EXPECT_PRED_FORMAT2(IsSubstring, "overlaps",
                      fft.run(data, 16, reinterpret_cast<int16_t*>(memory), 18).message());
}

TEST(Audio, AStageMayReplaceItsInputButNotOverlapIt) {
  std::vector<int16_t> samples = {100, -200, 30000, 7};
  const int16_t weights[] = {4, 3, 8};
  EXPECT_PRED_FORMAT2(IsSubstring, "overlaps",
                      audio::window(samples.data(), weights, 3, 1, &samples[1]).message());
  EXPECT_FALSE(audio::window(samples.data(), weights, 3, -1, samples.data()).ok());
  ASSERT_TRUE(audio::window(samples.data(), weights, 3, 1, samples.data()).ok());
  EXPECT_EQ(samples, (std::vector<int16_t>{200, -300, 32767, 7}));
}

TEST(Audio, TheCallerKeepsTheEstimatesOfNoise) {
  // Each frame moves an estimate a quarter of the way to the signal, or a half in odd channels.
  const audio::NoiseOptions options{1, 3, 2, 2, 0, 0, 2, false};
  uint32_t estimates[2] = {};
  for (const std::vector<uint32_t>& expected : {std::vector<uint32_t>{48, 32}, {36, 16}}) {
    std::vector<uint32_t> signal = {64, 64};
    ASSERT_TRUE(audio::subtract_noise(signal.data(), 2, options, estimates, signal.data()).ok());
    EXPECT_EQ(signal, expected);
  }
  EXPECT_FALSE(audio::subtract_noise(estimates, 2, options, estimates, estimates).ok());
}

}  // namespace

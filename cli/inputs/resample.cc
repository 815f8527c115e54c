#include "inputs/resample.h"

#include <samplerate.h>

#include <algorithm>
#include <numeric>

namespace tarn::cli {
namespace {

// Rates that are further apart take stages. libsamplerate's own limit is 256, but there it gives
// nothing for more than one channel.
constexpr uint32_t kMaxRatio = 64;
constexpr uint64_t kFilterReach = 48;  // To each side, in frames at the lower rate.

}  // namespace

uint64_t frames_at(const Sound& sound, uint32_t rate) {
  return (uint64_t{sound.frames()} * rate + sound.rate / 2) / sound.rate;
}

std::vector<float> resampled(const Sound& sound, uint32_t rate, uint64_t first, size_t count) {
  const size_t channels = sound.channels;
  const uint64_t end = std::min(first + count, frames_at(sound, rate));
  if (first >= end) return std::vector<float>(count * channels);
  if (rate == sound.rate) {
    std::vector<float> samples(count * channels);
    std::copy_n(&sound.samples[first * channels], (end - first) * channels, samples.begin());
    return samples;
  }

  const uint32_t from_rate =
      std::clamp(sound.rate, (rate + kMaxRatio - 1) / kMaxRatio, rate * kMaxRatio);
  const uint64_t margin = kFilterReach * ((from_rate + rate - 1) / rate);
  uint64_t from_first = first * from_rate / rate;
  from_first -= std::min(from_first, margin);
  // The input must begin at a moment when both rates have a frame.
  // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): neither rate is 0.
  from_first -= from_first % (from_rate / std::gcd(from_rate, rate));
  const size_t from_count = end * from_rate / rate + margin - from_first;
  const std::vector<float> input = resampled(sound, from_rate, from_first, from_count);

  const size_t early = first - from_first * rate / from_rate;
  std::vector<float> samples((early + count) * channels);
  SRC_DATA job{};
  job.data_in = input.data();
  job.input_frames = from_count;
  job.data_out = samples.data();
  job.output_frames = early + (end - first);
  job.src_ratio = static_cast<double>(rate) / from_rate;
  const int error = src_simple(&job, SRC_SINC_MEDIUM_QUALITY, channels);
  if (error != 0 || job.output_frames_gen != job.output_frames) {
    refuse("cannot resample from {} Hz to {} Hz: {}", sound.rate, rate,
           error != 0 ? src_strerror(error) : "libsamplerate stopped early");
  }
  samples.erase(samples.begin(), samples.begin() + early * channels);
  return samples;
}

}  // namespace tarn::cli

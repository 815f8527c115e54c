// Sound as an input.
#include <algorithm>
#include <cmath>

#include "formats/wav.h"
#include "inputs/converters.h"
#include "support/text.h"

namespace tarn::cli {
namespace {

constexpr const char* kFeatures =
    "if the model takes features, such as a spectrogram, compute them and give them as .npy or CSV";

struct Layout {
  size_t frames = 0;
  size_t channels = 1;
  bool planar = false;  // Channels come first.
};

Layout layout_for(const TensorInfo& tensor, const Sound& sound) {
  const std::vector<int64_t> dims = without_ones(dims_of(tensor.shape));
  const auto is_channels = [&](int64_t dim) { return dim == static_cast<int64_t>(sound.channels); };
  if (tensor.shape.count() > 0 && holds_reals(tensor)) {
    const auto count = static_cast<size_t>(tensor.shape.count());
    if (dims.size() == 1) return {count};
    if (dims.size() == 2 && (is_channels(dims[1]) || is_channels(dims[0]))) {
      return {count / sound.channels, sound.channels, !is_channels(dims[1])};
    }
  }
  refuse("expected {}, but got sound in {}, which needs an input of [1, samples{}]: {}",
         describe(tensor), counted(sound.channels, "channel"),
         sound.channels == 1 ? "" : fmt::format(", {}", sound.channels), kFeatures);
}

Range sample_range(const Conversion& c) {
  if (c.options.sample_range) return *c.options.sample_range;
  if (!is_quantized(c.calibrated.type)) return {-1, 1};
  const auto [low, high] = real_range(c.calibrated);
  // Without a scale, the elements are PCM samples themselves.
  if (!is_rescaled(c.calibrated)) return {low, high + 1};
  if (low < 0 && std::max(-low, high) < 1.5) return {-1, 1};
  refuse(
      "the range of the input {} is {:.4g} to {:.4g}, which doesn't show what values full scale "
      "had "
      "in training: give them, such as --sample-range=-32768,32768; or {}",
      describe(c.tensor), low, high, kFeatures);
}

Sound mixed_down(const Sound& sound) {
  Sound mono{sound.rate, 1, std::vector<float>(sound.frames())};
  for (size_t i = 0; i < sound.samples.size(); ++i) {
    mono.samples[i / sound.channels] += sound.samples[i] / static_cast<float>(sound.channels);
  }
  return mono;
}

// A frame of the sound at another rate: a sinc filter in a Hann window, cut off at half the lower
// of the two rates.
double resampled(const Sound& sound, uint32_t rate, size_t frame, size_t channel) {
  if (rate == sound.rate) return sound.samples[frame * sound.channels + channel];
  constexpr double kLobes = 24;
  constexpr double kPi = 3.14159265358979323846;
  const double step = static_cast<double>(sound.rate) / rate;
  const double width = std::max(step, 1.0);
  const double centre = static_cast<double>(frame) * step;
  const auto begin = static_cast<size_t>(std::max(std::ceil(centre - kLobes * width), 0.0));
  const size_t end = std::min(static_cast<size_t>(centre + kLobes * width) + 1, sound.frames());
  double sum = 0;
  for (size_t i = begin; i < end; ++i) {
    const double x = kPi * (static_cast<double>(i) - centre) / width;
    const double weight = x == 0 ? 1 : std::sin(x) / x * (0.5 + 0.5 * std::cos(x / kLobes));
    sum += weight * sound.samples[i * sound.channels + channel];
  }
  return sum / width;
}

}  // namespace

Bytes from_sound(ByteSpan file, const Conversion& c) {
  Sound sound = parse_wav(file);
  const Layout layout = layout_for(c.tensor, sound);
  const auto [low, high] = sample_range(c);
  c.notes.push_back(fmt::format("{} at {} Hz", counted(sound.frames(), "sample"), sound.rate));
  if (layout.channels != sound.channels) {
    c.notes.push_back(fmt::format("{} channels averaged", sound.channels));
    sound = mixed_down(sound);
  }
  const uint32_t rate = c.options.sample_rate.value_or(sound.rate);
  if (rate != sound.rate) c.notes.push_back(fmt::format("resampled to {} Hz", rate));
  const uint64_t frames = (uint64_t{sound.frames()} * rate + sound.rate / 2) / sound.rate;

  const size_t first = c.options.offset.value_or(0);
  if (frames > layout.frames && !c.options.offset) {
    refuse(
        "expected {} samples for {}, but got {} at {} Hz: give the model's rate with "
        "--sample-rate, "
        "or the first sample to take with --offset; or {}",
        layout.frames, describe(c.tensor), frames, rate, kFeatures);
  }
  if (first >= frames) refuse("there is no sample {}: at {} Hz there are {}", first, rate, frames);
  const size_t taken = std::min<uint64_t>(frames - first, layout.frames);
  if (taken < frames)
    c.notes.push_back(fmt::format("samples {} to {} taken", first, first + taken - 1));
  if (taken < layout.frames)
    c.notes.push_back(fmt::format("padded with silence to {}", layout.frames));
  c.notes.push_back(fmt::format("with full scale from {} to {}", low, high));

  std::vector<double> values(layout.frames * layout.channels);
  for (size_t i = 0; i < values.size(); ++i) {
    const size_t frame = layout.planar ? i % layout.frames : i / layout.channels;
    const size_t channel = layout.planar ? i / layout.frames : i % layout.channels;
    const double sample = frame < taken ? resampled(sound, rate, first + frame, channel) : 0;
    values[i] = (low + high) / 2 + sample * (high - low) / 2;
  }
  return from_real_values(c.tensor, values, c.notes);
}

}  // namespace tarn::cli

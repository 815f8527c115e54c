// Sound as an input.
#include <algorithm>
#include <cmath>

#include "formats/wav.h"
#include "inputs/converters.h"
#include "support/text.h"

namespace tarn::cli {
namespace {

constexpr const char* kFeatures =
    "if the model takes features, such as a spectrogram, give a model of them with --front-end, or "
    "compute them and give them as .npy or CSV";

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

// A sound at the model's rate and with its channels.
class Recording {
 public:
  Recording(ByteSpan file, const Conversion& c)
      : c_(c),
        sound_(parse_wav(file)),
        layout_(layout_for(c.tensor, sound_)),
        range_(sample_range(c)),
        rate_(c.options.sample_rate.value_or(sound_.rate)) {
    c.notes.push_back(fmt::format("{} at {} Hz", counted(sound_.frames(), "sample"), sound_.rate));
    if (layout_.channels != sound_.channels) {
      c.notes.push_back(fmt::format("{} channels averaged", sound_.channels));
      sound_ = mixed_down(sound_);
    }
    if (rate_ != sound_.rate) c.notes.push_back(fmt::format("resampled to {} Hz", rate_));
  }

  uint32_t rate() const { return rate_; }
  uint64_t frames() const {
    return (uint64_t{sound_.frames()} * rate_ + sound_.rate / 2) / sound_.rate;
  }
  size_t input_frames() const { return layout_.frames; }

  // One input after another, for each of the windows. There is silence after the end.
  Bytes take(const Windows& windows, size_t count) const {
    const auto [low, high] = range_;
    c_.notes.push_back(fmt::format("with full scale from {} to {}", low, high));
    const size_t each = layout_.frames * layout_.channels;
    const uint64_t end = frames();
    std::vector<double> values(count * each);
    for (size_t at = 0; at < values.size(); ++at) {
      const size_t i = at % each;
      const size_t frame = windows.start_of(at / each) +
                           (layout_.planar ? i % layout_.frames : i / layout_.channels);
      const size_t channel = layout_.planar ? i / layout_.frames : i % layout_.channels;
      const double sample = frame < end ? resampled(sound_, rate_, frame, channel) : 0;
      values[at] = (low + high) / 2 + sample * (high - low) / 2;
    }
    return from_real_values(c_.tensor, values, c_.notes);
  }

 private:
  const Conversion& c_;
  Sound sound_;
  Layout layout_;
  Range range_;
  uint32_t rate_;
};

}  // namespace

Bytes from_sound(ByteSpan file, const Conversion& c) {
  const Recording recording(file, c);
  const uint64_t frames = recording.frames();
  const size_t wanted = recording.input_frames();
  const uint32_t rate = recording.rate();
  const size_t first = c.options.offset.value_or(0);
  if (frames > wanted && !c.options.offset) {
    refuse(
        "expected {} samples for {}, but got {} at {} Hz: give the model's rate with "
        "--sample-rate, or the first sample to take with --offset, or run over it all with "
        "--sequence; or {}",
        wanted, describe(c.tensor), frames, rate, kFeatures);
  }
  if (first >= frames) refuse("there is no sample {}: at {} Hz there are {}", first, rate, frames);
  const size_t taken = std::min<uint64_t>(frames - first, wanted);
  if (taken < frames)
    c.notes.push_back(fmt::format("samples {} to {} taken", first, first + taken - 1));
  if (taken < wanted) c.notes.push_back(fmt::format("padded with silence to {}", wanted));
  return recording.take({first, wanted, wanted}, 1);
}

Steps steps_from_sound(ByteSpan file, const Conversion& c) {
  const Recording recording(file, c);
  const size_t length = recording.input_frames();
  const Windows windows{c.options.offset.value_or(0), length, c.options.hop.value_or(length)};
  const size_t count = windows.count_in(recording.frames(), c.tensor.bytes, "sample", c.notes);
  Notes repeated;
  Steps steps = cut(recording.take(windows, count), c.tensor.bytes, {0, 1, 1}, "", repeated);
  steps.first_seconds = static_cast<double>(windows.first + length) / recording.rate();
  steps.hop_seconds = static_cast<double>(windows.hop) / recording.rate();
  return steps;
}

}  // namespace tarn::cli

// Sound as an input.
#include <algorithm>

#include "formats/sound.h"
#include "inputs/converters.h"
#include "inputs/resample.h"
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
      "had in training: give them, such as --sample-range=-32768,32768; or {}",
      describe(c.tensor), low, high, kFeatures);
}

Sound mixed_down(const Sound& sound) {
  Sound mono{sound.rate, 1, std::vector<float>(sound.frames())};
  for (size_t i = 0; i < sound.samples.size(); ++i) {
    mono.samples[i / sound.channels] += sound.samples[i] / static_cast<float>(sound.channels);
  }
  return mono;
}

// A sound at the model's rate and with its channels.
class Recording {
 public:
  Recording(ByteSpan file, const Conversion& c)
      : c_(c),
        sound_(parse_sound(file, c.notes)),
        layout_(layout_for(c.tensor, sound_)),
        range_(sample_range(c)),
        rate_(c.options.sample_rate.value_or(sound_.rate)) {
    c.notes.insert(c.notes.begin(),
                   fmt::format("{} at {} Hz", counted(sound_.frames(), "sample"), sound_.rate));
    if (layout_.channels != sound_.channels) {
      c.notes.push_back(fmt::format("{} channels averaged", sound_.channels));
      sound_ = mixed_down(sound_);
    }
    if (rate_ != sound_.rate) c.notes.push_back(fmt::format("resampled to {} Hz", rate_));
  }

  uint32_t rate() const { return rate_; }
  uint64_t frames() const { return frames_at(sound_, rate_); }
  size_t input_frames() const { return layout_.frames; }

  // One input after another, for each of the windows. There is silence after the end.
  Bytes take(const Windows& windows, size_t count) const {
    const auto [low, high] = range_;
    c_.notes.push_back(fmt::format("with full scale from {} to {}", low, high));
    const size_t length = layout_.frames;
    const size_t channels = layout_.channels;
    std::vector<double> values(count * length * channels);
    // Windows that lie close together are resampled as one block.
    constexpr size_t kBlockFrames = 1 << 16;
    const size_t steps_per_block = 1 + kBlockFrames / windows.hop;
    std::vector<float> block;
    for (size_t step = 0; step < count; ++step) {
      const size_t place = step % steps_per_block;
      if (place == 0) {
        const size_t steps = std::min(steps_per_block, count - step);
        block =
            resampled(sound_, rate_, windows.start_of(step), (steps - 1) * windows.hop + length);
      }
      const float* const window = &block[place * windows.hop * channels];
      for (size_t i = 0; i < length * channels; ++i) {
        const double sample = window[layout_.planar ? i % length * channels + i / length : i];
        values[step * length * channels + i] = (low + high) / 2 + sample * (high - low) / 2;
      }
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
  Notes unused;  // count_in has said all that there is to say.
  Steps steps = cut(recording.take(windows, count), c.tensor.bytes, {0, 1, 1}, "", unused);
  steps.first_seconds = static_cast<double>(windows.first + length) / recording.rate();
  steps.hop_seconds = static_cast<double>(windows.hop) / recording.rate();
  return steps;
}

}  // namespace tarn::cli

// WAV, FLAC and Ogg sound, which libsndfile decodes.
#pragma once

#include "support/common.h"

namespace tarn::cli {

struct Sound {
  uint32_t rate = 0;  // In hertz.
  size_t channels = 0;
  std::vector<float> samples;  // Frame by frame. Full scale is -1 to 1.

  size_t frames() const { return samples.size() / channels; }
};

constexpr uint32_t kHighestSampleRate = 1'000'000;

// Refuses a sound of over 64 channels, or over the highest rate.
void check_sound_format(int64_t channels, int64_t rate);

bool is_sound(ByteSpan file);

// Takes up to 100 million samples. Refuses a file that is cut short or damaged, and notes one that
// doesn't show whether it is whole.
Sound parse_sound(ByteSpan file, Notes& notes);

}  // namespace tarn::cli

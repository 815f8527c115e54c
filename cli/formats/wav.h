// Uncompressed WAV sound.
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

bool is_wav(ByteSpan file);

// Takes PCM of 8 to 32 bits and floats, in up to 64 channels, and up to 100 million samples.
Sound parse_wav(ByteSpan file);

}  // namespace tarn::cli

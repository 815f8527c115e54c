// Sound at another rate, from libsamplerate.
#pragma once

#include "formats/sound.h"

namespace tarn::cli {

// How many frames the sound has at that rate.
uint64_t frames_at(const Sound& sound, uint32_t rate);

// The samples of `count` frames at that rate, from the frame `first` on. There is silence after the
// sound. Only the part that these need is worked on, so a long recording costs no more.
std::vector<float> resampled(const Sound& sound, uint32_t rate, uint64_t first, size_t count);

}  // namespace tarn::cli

// Prepares a WAV file for libsndfile. That reads a cut-off file without a word, finds no samples in
// some that went through a pipe, and refuses good sound for a damaged tag.
#pragma once

#include "formats/sound.h"

namespace tarn::cli {

bool is_wav(ByteSpan file);

// Together, a file of only a format chunk and a data chunk, whose sizes are true.
struct PlainWav {
  std::string header;
  ByteSpan data;  // Part of the original file.
};

PlainWav plain_wav(ByteSpan file, Notes& notes);

}  // namespace tarn::cli

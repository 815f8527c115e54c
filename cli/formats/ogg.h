// Checks an Ogg file for libsndfile, which passes over missing pages, and every stream but the
// first, without a word.
#pragma once

#include "support/common.h"

namespace tarn::cli {

bool is_ogg(ByteSpan file);

// Refuses all but one stream of Vorbis or Opus, in whole pages. Notes one whose end isn't marked.
void check_ogg_pages(ByteSpan file, Notes& notes);

}  // namespace tarn::cli

// PNG, JPEG and BMP pictures.
#pragma once

#include "support/common.h"

namespace tarn::cli {

struct Picture {
  int width = 0;
  int height = 0;
  int channels = 0;  // Grey, RGB or RGBA.
  Bytes pixels;

  const uint8_t* at(int x, int y) const { return &pixels[(size_t{1} * y * width + x) * channels]; }
  uint8_t* at(int x, int y) { return &pixels[(size_t{1} * y * width + x) * channels]; }
};

Picture blank_picture(int width, int height, int channels);

bool is_picture(ByteSpan file);

// RGBA, and upright as a viewer shows it. Takes up to 100 million pixels.
Picture parse_picture(ByteSpan file, Notes& notes);

}  // namespace tarn::cli

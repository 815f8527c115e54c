// The inner loop of a bilinear resize of floats. Compilers won't use Helium by themselves for
// floats that may be unaligned.
#pragma once

#include "tarn/backends/helium/vectors.h"

namespace tarn::helium {

// Writes the weighted sum of four pixels, as far as their channels fill vectors. Returns how many
// channels that is.
TARN_INLINE int32_t blend_floats(const uint8_t* const (&pixels)[4], const float (&weights)[4],
                                 int32_t channels, uint8_t* __restrict to) {
  using V = Vector<float>;
  int32_t done = 0;
  for (int32_t i = 0; done + 4 <= channels; done += 4, i += 16) {
    V::store(to + i, V::load(pixels[0] + i) * weights[0] + V::load(pixels[1] + i) * weights[1] +
                         V::load(pixels[2] + i) * weights[2] + V::load(pixels[3] + i) * weights[3]);
  }
  return done;
}

}  // namespace tarn::helium

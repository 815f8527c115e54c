#include "reference/window.h"

#include <algorithm>
#include <cstdint>
#include <sstream>

namespace reference {
namespace {

Sweep sweep(int size, int64_t taps, int64_t stride, int64_t dilation, bool same) {
  const int64_t span = (taps - 1) * dilation + 1;
  int64_t outputs = 0;
  while (same ? outputs * stride < size : outputs * stride + span <= size) ++outputs;
  const int64_t overhang = std::max<int64_t>((outputs - 1) * stride + span - size, 0);

  Sweep result(outputs);
  for (int64_t output = 0; output < outputs; ++output) {
    const int64_t origin = output * stride - overhang / 2;
    const int64_t end = std::min<int64_t>(origin + span, size);
    for (int64_t position = std::max<int64_t>(origin, 0); position < end; ++position) {
      if ((position - origin) % dilation != 0) continue;
      result[output].push_back(
          {static_cast<int>((position - origin) / dilation), static_cast<int>(position)});
    }
  }
  return result;
}

}  // namespace

std::string to_string(const Window& window) {
  std::ostringstream text;
  text << "window " << window.height << "x" << window.width << " stride " << window.stride_y << "x"
       << window.stride_x << (window.same ? " SAME" : " VALID");
  if (window.dilation_y != 1 || window.dilation_x != 1) {
    text << " dilation " << window.dilation_y << "x" << window.dilation_x;
  }
  return text.str();
}

Sweep sweep_down(const Window& window, int height) {
  return sweep(height, window.height, window.stride_y, window.dilation_y, window.same);
}

Sweep sweep_across(const Window& window, int width) {
  return sweep(width, window.width, window.stride_x, window.dilation_x, window.same);
}

}  // namespace reference

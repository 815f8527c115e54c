// Which cells of an image lie under a sliding window.
#pragma once

#include <string>
#include <vector>

namespace reference {

struct Window {
  int height = 1;
  int width = 1;
  int stride_y = 1;
  int stride_x = 1;
  bool same = false;  // The padding is SAME, and otherwise VALID.
  int dilation_y = 1;
  int dilation_x = 1;
};

std::string to_string(const Window& window);

// One tap of a window that lies inside the image.
struct Cell {
  int tap;
  int position;
};

// For each output along an axis, its cells. A VALID window must fit the image.
using Sweep = std::vector<std::vector<Cell>>;

Sweep sweep_down(const Window& window, int height);
Sweep sweep_across(const Window& window, int width);

}  // namespace reference

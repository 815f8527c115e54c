#include "common.h"

#include <fmt/ranges.h>

namespace tarn::cli {

std::vector<int64_t> dims_of(const Shape& shape) { return {shape.dims, shape.dims + shape.rank}; }

std::string describe(const std::vector<int64_t>& dims) {
  return fmt::format("[{}]", fmt::join(dims, ", "));
}

std::string describe(const TensorInfo& tensor) {
  return fmt::format("{} {}", name_of(tensor.type), describe(dims_of(tensor.shape)));
}

std::string printable(std::string text) {
  for (char& c : text) {
    if (static_cast<uint8_t>(c) < ' ' || c == 0x7F) c = '?';
  }
  return text;
}

}  // namespace tarn::cli

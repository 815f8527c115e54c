#include "support/common.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace tarn::cli {

std::vector<int64_t> dims_of(const Shape& shape) { return {shape.dims, shape.dims + shape.rank}; }

std::string describe(const std::vector<int64_t>& dims) {
  return fmt::format("[{}]", fmt::join(dims, ", "));
}

std::string describe(const TensorInfo& tensor) {
  return fmt::format("{} {}", name_of(tensor.type), describe(dims_of(tensor.shape)));
}

std::vector<int64_t> without_ones(std::vector<int64_t> dims) {
  dims.erase(std::remove(dims.begin(), dims.end(), 1), dims.end());
  return dims;
}

}  // namespace tarn::cli

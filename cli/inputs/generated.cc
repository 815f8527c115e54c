#include "inputs/generated.h"

#include <cmath>
#include <random>

#include "inputs/values.h"

namespace tarn::cli {

Bytes random_elements(const TensorInfo& tensor, size_t count, uint32_t seed) {
  std::vector<double> values(count);
  std::mt19937 random(seed);
  const auto [low, high] = stored_range(tensor.type);
  for (size_t i = 0; i < count && holds_reals(tensor); ++i) {
    const double share = static_cast<double>(random()) * 0x1p-32;
    values[i] =
        tensor.type == Type::kFloat32 ? 2 * share - 1 : low + std::floor(share * (high - low + 1));
  }
  return from_stored_values(tensor.type, values);
}

std::vector<Bytes> random_inputs(const std::vector<TensorInfo>& tensors) {
  std::vector<Bytes> inputs;
  inputs.reserve(tensors.size());
  for (const TensorInfo& tensor : tensors) {
    inputs.push_back(random_elements(tensor, tensor.shape.count(), inputs.size() + 1));
  }
  return inputs;
}

}  // namespace tarn::cli

#include "tarn/kernels/movement/fed_shape.h"

namespace tarn {
namespace {

Layout layout(const void* params) {
  Layout layout;
  layout.inputs[0] = {1, 1, static_cast<const Shape*>(params)->rank};
  layout.output = {1, 1, 1};
  layout.divisible = false;
  return layout;
}

Status run(const void* params, const Operands& operands, const Work& /*whole*/) {
  const auto& sizes = *static_cast<const Shape*>(params);
  const View& fed = operands.inputs[0];
  *operands.output.data = 0;
  for (int32_t i = 0; i < sizes.rank; ++i) {
    if (load_integer(fed.data, i, fed.element_bytes) != sizes[i]) {
      return {Code::kInvalidInput, "a fed shape contradicts the output's shape in the model"};
    }
  }
  return {};
}

}  // namespace

constexpr Kernel kFedShapeKernel{layout, nullptr, run};

}  // namespace tarn

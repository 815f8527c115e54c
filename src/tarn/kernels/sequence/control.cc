#include "tarn/kernels/sequence/control.h"

namespace tarn {
namespace {

Layout control_layout(const void* params) {
  Layout layout;
  layout.inputs[0] = {1, 1, 1};
  layout.input_count = *static_cast<const Control*>(params) <= Control::kReturnUnless ? 1 : 0;
  layout.divisible = false;
  return layout;
}

Layout countdown_layout(const void* /*params*/) {
  Layout layout;
  layout.inputs[0] = layout.output = {1, 1, 1};
  layout.updated_count = 1;
  layout.divisible = false;
  return layout;
}

Status run_countdown(const void* params, const Operands& operands, const Work& /*work*/) {
  uint8_t* const counter = operands.inputs[0].data;
  const uint32_t count = load<uint32_t>(counter) + 1;
  const bool is_due = count >= *static_cast<const uint32_t*>(params);
  store<uint32_t>(counter, 0, is_due ? 0 : count);
  *operands.output.data = is_due ? 1 : 0;
  return {};
}

}  // namespace

const Kernel kControlKernel{control_layout, nullptr, nullptr};
const Kernel kCountdownKernel{countdown_layout, nullptr, run_countdown};

}  // namespace tarn

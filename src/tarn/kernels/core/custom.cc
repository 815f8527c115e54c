#include "tarn/kernels/core/custom.h"

namespace tarn {
namespace {

Layout layout_of(const void* params) {
  const auto& p = *static_cast<const CustomParams*>(params);
  Layout layout;
  layout.input_count = p.input_count;
  layout.updated_count = p.state_count;
  layout.operand_bytes = p.operand_bytes;
  layout.scratch_bytes = p.operand_count() * kAddressBytes + p.scratch_bytes;
  layout.divisible = false;
  return layout;
}

Status run(const void* params, const Operands& operands, const Work& /*work*/) {
  const auto& p = *static_cast<const CustomParams*>(params);
  const auto& custom = operands.micro_kernel<CustomOperator>();
  void* const* const addresses = reinterpret_cast<void* const*>(operands.scratch);
  return custom.run(custom.context, {addresses, addresses + p.input_count, p.own,
                                     operands.scratch + p.operand_count() * kAddressBytes,
                                     p.state_count == 0 ? nullptr : addresses[p.input_count - 1]});
}

}  // namespace

const Kernel kCustomKernel{layout_of, nullptr, run};

}  // namespace tarn

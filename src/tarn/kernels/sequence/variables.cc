#include "tarn/kernels/sequence/variables.h"

namespace tarn {
namespace {

Layout snapshot_layout(const void* params) {
  Layout layout;
  layout.inputs[0] = layout.output = {1, 1, *static_cast<const int32_t*>(params)};
  layout.divisible = false;
  layout.elementwise = true;
  return layout;
}

Status run_snapshot(const void* /*params*/, const Operands& operands, const Work& /*work*/) {
  const View& output = operands.output;
  if (output.data != operands.inputs[0].data) {
    memcpy(output.data, operands.inputs[0].data, output.row_stride);
  }
  return {};
}

Layout append_layout(const void* params) {
  const auto& p = *static_cast<const AppendParams*>(params);
  Layout layout;
  layout.inputs[0] = {1, 1, p.count};
  layout.inputs[1] = {1, 1, p.variable_count};
  layout.input_count = 2;
  layout.updated_count = 1;
  layout.divisible = false;
  return layout;
}

}  // namespace

const Kernel kSnapshotKernel{snapshot_layout, nullptr, run_snapshot};
const Kernel kAppendKernel{append_layout, nullptr, nullptr};

}  // namespace tarn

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

void append_to_ring(const View& input, const View& ring, int32_t row_bytes) {
  int32_t slot = oldest_slot(ring.data);
  for (int32_t done = 0; done < input.row_stride;) {
    const int32_t rows = min((input.row_stride - done) / row_bytes, ring.line_buffer_rows - slot);
    memcpy(ring.data + slot * row_bytes, input.data + done, rows * row_bytes);
    done += rows * row_bytes;
    slot = slot + rows == ring.line_buffer_rows ? 0 : slot + rows;
  }
  set_oldest_slot(ring.data, slot);
}

Status run_append(const void* params, const Operands& operands, const Work& /*work*/) {
  const auto& p = *static_cast<const AppendParams*>(params);
  const View& input = operands.inputs[0];
  const View& variable = operands.inputs[1];
  if (variable.line_buffer_rows != 0) {
    append_to_ring(input, variable, p.row_count * variable.element_bytes);
    return {};
  }
  const int32_t kept_bytes = variable.row_stride - input.row_stride;
  if (kept_bytes > 0) memmove(variable.data, variable.data + input.row_stride, kept_bytes);
  if (input.row_stride > 0) memmove(variable.data + kept_bytes, input.data, input.row_stride);
  return {};
}

}  // namespace

const Kernel kSnapshotKernel{snapshot_layout, nullptr, run_snapshot};
const Kernel kAppendKernel{append_layout, nullptr, run_append};

}  // namespace tarn

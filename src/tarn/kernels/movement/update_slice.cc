#include "tarn/kernels/movement/update_slice.h"

namespace tarn {
namespace {

constexpr Status kChangesShape{
    Code::kInvalidInput, "the slices that it joins don't leave exactly the room between them"};

Layout start_layout(const void* params) {
  const auto& p = *static_cast<const UpdateStartParams*>(params);
  Layout layout;
  layout.inputs[0] = layout.inputs[1] = {1, 1, p.shapes.tensor.rank};
  layout.input_count = p.joined_axis == UpdateStartParams::kNoAxis ? 1 : 2;
  layout.output = {1, 1, 1};
  layout.divisible = false;
  return layout;
}

Status run_start(const void* params, const Operands& operands, const Work& /*work*/) {
  const auto& p = *static_cast<const UpdateStartParams*>(params);
  const auto& [tensor, box] = p.shapes;
  const auto read = [&](int32_t input, int32_t axis) {
    return load_integer(operands.inputs[input].data, axis, operands.inputs[input].element_bytes);
  };
  int32_t position = 0;
  for (int32_t axis = 0; axis < tensor.rank; ++axis) {
    const int64_t first = read(0, axis);
    const int64_t start = clamp<int64_t>(first, 0, tensor[axis] - box[axis]);
    if (axis == p.joined_axis) {
      if (start != first || read(1, axis) != start + box[axis]) return kChangesShape;
    } else if (p.joined_axis != UpdateStartParams::kNoAxis) {
      if ((first != -1 && first != tensor[axis]) || read(1, axis) != 0) return kChangesShape;
    }
    position = position * tensor[axis] + static_cast<int32_t>(start);
  }
  store(operands.output.data, 0, position);
  return {};
}

Layout update_layout(const void* params) {
  const auto& p = *static_cast<const UpdateSliceParams*>(params);
  Layout layout;
  layout.inputs[0] = {1, 1, p.box.count()};
  layout.inputs[1] = {1, 1, 1};
  layout.inputs[2] = {1, 1, p.tensor.count()};
  layout.input_count = 3;
  layout.updated_count = 1;
  layout.divisible = false;
  return layout;
}

Status run_update(const void* params, const Operands& operands, const Work& /*work*/) {
  const auto& [tensor, box] = *static_cast<const UpdateSliceParams*>(params);
  const View& from = operands.inputs[0];
  const int32_t element_bytes = from.element_bytes;
  uint8_t* const to =
      operands.inputs[2].data + load<int32_t>(operands.inputs[1].data) * element_bytes;
  // The axes from `outer` on are one run of bytes in both.
  int32_t outer = box.rank;
  int32_t run_bytes = element_bytes;
  int32_t outer_stride = element_bytes;
  while (outer > 0 && run_bytes == outer_stride) {
    run_bytes *= box[--outer];
    outer_stride *= tensor[outer];
  }
  for (int32_t run = 0; run * run_bytes < from.row_stride; ++run) {
    int32_t offset = 0;
    for (int32_t axis = outer - 1, rest = run, stride = outer_stride; axis >= 0; --axis) {
      offset += rest % box[axis] * stride;
      rest /= box[axis];
      stride *= tensor[axis];
    }
    memmove(to + offset, from.data + run * run_bytes, run_bytes);
  }
  return {};
}

}  // namespace

const Kernel kUpdateStartKernel{start_layout, nullptr, run_start};
const Kernel kUpdateSliceKernel{update_layout, nullptr, run_update};

}  // namespace tarn

#include "tarn/backends/portable/copy.h"
#include "tarn/compiler/operators/layout.h"
#include "tarn/compiler/operators/weighted.h"
#include "tarn/compiler/operators/weighted_layer.h"
#include "tarn/kernels/convolution/volume_patches.h"

namespace tarn::ops {
namespace {

// The format has a 3-D filter's output channels last, and micro-kernels need them first. A host
// moves them once, and a device in each inference.
Status move_outputs_first(Operation& op, Tensor& weights) {
  constexpr int32_t kOrder[] = {4, 0, 1, 2, 3};
  const Shape stored = weights.shape;
  weights.quantized_dimension = (weights.quantized_dimension % stored.rank + 1) % stored.rank;
  uint8_t* const room = op.is_ahead_of_time() && weights.data != nullptr
                            ? op.graph.ahead_of_time()->room_for_constant(weights.bytes())
                            : nullptr;
  if (room == nullptr) {
    TARN_TRY(emit_transpose(op, weights, kOrder, &weights.shape));
    return op.finish_step(&weights);
  }
  const int32_t bytes = size_of(weights.type);
  const int32_t depth = stored.count() / stored[4];
  portable::copy_pixels(
      {weights.data, room, stored[4], depth, 1, bytes, stored[4] * bytes, depth * bytes, bytes},
      bytes);
  op.set_constant(&weights, room);
  for (int32_t axis = 0; axis < stored.rank; ++axis)
    weights.shape.dims[axis] = stored[kOrder[axis]];
  return {};
}

}  // namespace

Status convolution_3d(Operation& op) {
  // The three of each kind are for the depth, the width and the height.
  enum : int8_t { kPadding, kStrides, kActivation = 4, kDilations };
  const Shape& input = op.inputs[0].shape;
  Tensor& weights = op.inputs[1];
  WeightedLayer layer(op, op.inputs[0], 2, {kActivation, WeightedLayer::kNoField, false});
  TARN_TRY(layer.check_types());
  TARN_TRY(layer.check_weights(5));
  if (layer.needs_staging())
    return op.fail(Code::kUnsupported, "float32 input needs float32 weights");
  if (input.rank != 5 || input[4] != weights.shape[3]) {
    return op.fail(Code::kInvalidModel, "the input's shape % doesn't suit the weights' shape %",
                   input, weights.shape);
  }
  Padding padding{};
  TARN_TRY(op.read_padding(kPadding, &padding));
  Slide slides[3];
  for (int32_t axis = 0; axis < 3; ++axis) {
    const int32_t field = (3 - axis) % 3;
    slides[axis] = {input[axis + 1], 0, weights.shape[axis],
                    op.options.scalar<int32_t>(kStrides + field),
                    op.options.scalar<int32_t>(kDilations + field, 1)};
    TARN_TRY(slides[axis].place(padding));
  }
  const int32_t channels = weights.shape[4];
  TARN_TRY(op.set_output_shape(
      {input[0], slides[0].output, slides[1].output, slides[2].output, channels}));
  TARN_TRY(move_outputs_first(op, weights));

  auto& p = op.emit<VolumeConvolution>(kConvolution3dKernel);
  p.volume = {{input[0], slides[0], slides[2]}, slides[1]};
  p.input_channels = input[4];
  TARN_TRY(layer.read_requantization(0, weights.shape.count() / channels, p.matmul.requantization));
  const MatmulLoops* micro_kernel = nullptr;
  TARN_TRY(p.prepare(op.budget.scratch_bytes, op.chooser, &micro_kernel));
  op.set_micro_kernels(micro_kernel);
  op.set_table_filler(kMatmulTables, micro_kernel);
  layer.keep_bias(p.matmul.requantization);
  return layer.finish("im2col, weights in place");
}

}  // namespace tarn::ops

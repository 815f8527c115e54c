#include "tarn/compiler/operators/unsigned_bytes.h"

#include "tarn/compiler/operators/weighted_layer.h"
#include "tarn/compiler/passes/passes.h"
#include "tarn/kernels/convolution/unsigned_weights.h"
#include "tarn/kernels/elementwise/flip.h"

namespace tarn::ops {
namespace {

// Describes a uint8 tensor as the int8 that is 128 less. `zero_point` must last as long as it does.
Status describe_as_int8(Operation& op, Tensor& tensor, int64_t& zero_point) {
  Quantization quantization;
  TARN_TRY(op.read_quantization(tensor, true, &quantization));
  zero_point = quantization.zero_point + INT8_MIN;
  tensor.zero_points = {reinterpret_cast<const uint8_t*>(&zero_point), 1};
  tensor.type = Type::kInt8;
  return {};
}

void emit_flip(Operation& op, const Tensor& tensor) {
  op.emit<Extent>(kFlipKernel, tensor, tensor) = op.extent_of(tensor.shape);
  op.graph.has_flips = true;
}

// The format's oldest kernels multiply the input's and the weights' scales as floats.
Status read_requantization(Operation& op, int8_t activation_field, int32_t channel_axis,
                           int32_t depth, Requantization& r, int64_t& zero_point) {
  if (op.inputs[1].data == nullptr)
    return op.fail(Code::kUnsupported, "uint8 weights must be a constant");
  TARN_TRY(describe_as_int8(op, op.inputs[1], zero_point));
  WeightedLayer layer(op, op.inputs[0], 2, {activation_field, WeightedLayer::kNoField, true});
  TARN_TRY(layer.read_requantization(channel_axis, depth, r));
  if (r.has_fed_bias())
    return op.fail(Code::kUnsupported, "with uint8 weights, the bias must be a constant");
  layer.keep_bias(r);
  return {};
}

Status prepare_as_int8(Operation& op, const Operator& definition) {
  TARN_TRY(op.require_output_type(Type::kUint8));
  const bool has_weights = (definition.traits & Operator::kReadsPacked) != 0;
  int64_t zero_points[3] = {};
  for (int32_t i = 0; i < (has_weights ? 1 : min(op.input_count, int32_t{2})); ++i) {
    Tensor& input = op.inputs[i];
    if (input.type != Type::kUint8) {
      return op.fail(Code::kUnsupported, "the types uint8 and % are not supported together",
                     input.type);
    }
    op.unpack(&input);
    TARN_TRY(describe_as_int8(op, input, zero_points[i]));
    emit_flip(op, input);
    TARN_TRY(op.finish_step(&input));
  }
  const Vector<int64_t> stored_zero_points = op.output.zero_points;
  TARN_TRY(describe_as_int8(op, op.output, zero_points[2]));
  op.uint8_layers = &kUint8Layers;
  TARN_TRY(definition.prepare(op));
  TARN_TRY(op.finish_step(&op.output));
  emit_flip(op, op.output);
  op.output.type = Type::kUint8;
  op.output.zero_points = stored_zero_points;
  return {};
}

Status emit_unsigned_product(Operation& op, int8_t activation_field, const Window& window) {
  const Shape& weights = op.inputs[1].shape;
  const int32_t depth = weights.count() / weights[0];
  auto& p = op.emit<UnsignedProductParams>(kUnsignedProductKernel);
  VolumeConvolution& c = p.convolution;
  c.volume.window = window;
  c.input_channels = weights[weights.rank - 1];
  int64_t zero_point = 0;
  TARN_TRY(
      read_requantization(op, activation_field, 0, depth, c.matmul.requantization, zero_point));
  p.weight_zero_point = static_cast<int32_t>(zero_point);

  UnsignedProductMicroKernels micro_kernels;
  const int32_t scratch = op.budget.scratch_bytes;
  TARN_TRY(c.prepare(scratch, op.chooser, &micro_kernels.multiply));
  micro_kernels.requantize =
      op.chooser.choose(&Backend::map, MapKind{MapOp::kRequantize, Lane::kI32, Lane::kI8});
  if (micro_kernels.requantize == nullptr) return kNoMicroKernel;
  constexpr int32_t kChannelMultiple = 4;
  const int32_t fitting = scratch / (depth + c.pixels_at_once * kBytes<int32_t>)&-kChannelMultiple;
  p.block_channels = min(max(fitting, kChannelMultiple), weights[0]);
  op.set_micro_kernels(micro_kernels);
  op.chooser.set_method("uint8 weights, flipped in blocks");
  return {};
}

Status emit_unsigned_depthwise(Operation& op, int8_t activation_field, const Window& window) {
  const Tensor& weights = op.inputs[1];
  const int32_t taps = window.y.taps * window.x.taps;
  auto& p = op.emit<UnsignedDepthwiseParams>(kUnsignedDepthwiseKernel);
  p.depthwise.window = window;
  p.depthwise.depth_multiplier = weights.shape[3] / op.inputs[0].shape[3];
  int64_t zero_point = 0;
  TARN_TRY(
      read_requantization(op, activation_field, 3, taps, p.depthwise.requantization, zero_point));
  p.weight_zero_point = static_cast<int32_t>(zero_point) - INT8_MIN;
  const int32_t count = weights.shape.count();
  if (count > kMaxBytes / 4)
    return op.fail(Code::kUnsupported, "the weights are too large: the limit is 256 MiB");
  for (int32_t i = 0; i < count; ++i) {
    const int32_t weight = weights.data[i] - p.weight_zero_point;
    while (weight > p.parts * INT8_MAX || weight < p.parts * INT8_MIN) ++p.parts;
  }
  const DepthwiseLoop* const micro_kernel = op.chooser.choose(
      &Backend::depthwise, DepthwiseKind{Lane::kI8, taps * p.parts, p.depthwise.depth_multiplier});
  if (micro_kernel == nullptr) return kNoMicroKernel;
  op.set_micro_kernels(micro_kernel);
  op.set_table_filler(kUnsignedDepthwiseTables);
  op.chooser.set_method("uint8 weights, as sums of int8");
  return {};
}

}  // namespace
}  // namespace tarn::ops

const tarn::Uint8Layers tarn::kUint8Layers{ops::prepare_as_int8, ops::emit_unsigned_product,
                                           ops::emit_unsigned_depthwise, cancel_flips};

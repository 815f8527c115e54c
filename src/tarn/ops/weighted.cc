// CONV_2D, DEPTHWISE_CONV_2D and FULLY_CONNECTED.
#include "tarn/kernels/convolution.h"
#include "tarn/kernels/depthwise.h"
#include "tarn/kernels/fully_connected.h"
#include "tarn/kernels/limits.h"
#include "tarn/ops/list.h"

namespace tarn::ops {
namespace {

Status check_types(Operation& op) {
  const Type type = op.inputs[0].type;
  if ((type != Type::kFloat32 && type != Type::kInt8) || op.inputs[1].type != type) {
    return op.fail(Code::kUnsupported,
                   "% input with % weights is not supported: both must be float32, or both int8",
                   type, op.inputs[1].type);
  }
  return op.require_output_type(type);
}

Status check_weights(Operation& op, int32_t rank) {
  const Shape& shape = op.inputs[1].shape;
  if (shape.rank == rank && shape.count() > 0) return {};
  return op.fail(Code::kInvalidModel, "the weights' shape % must have rank % and not be empty",
                 shape, rank);
}

Status read_bias(Operation& op, Weighting& w) {
  if (op.input_count < 3) return {};
  const StoredTensor& bias = op.inputs[2];
  const Type type = w.element == Lane::kF32 ? Type::kFloat32 : Type::kInt32;
  if (bias.type != type || bias.shape.count() != w.channel_count) {
    return op.fail(Code::kInvalidModel,
                   "the bias is % with shape %, but must be % values of type %", bias.type,
                   bias.shape, w.channel_count, type);
  }
  if (bias.data == nullptr) return op.fail(Code::kUnsupported, "the bias must be a constant");
  w.bias = static_cast<int32_t>(bias.data - op.model);
  return {};
}

// TFLM multiplies a fully connected layer's two scales as floats, and a convolution's as doubles.
enum class ScaleProduct : uint8_t { kFloat, kDouble };

Status read_weight_scales(Operation& op, int32_t channel_axis, ScaleProduct product, Weighting& w) {
  const StoredTensor& weights = op.inputs[1];
  const Vector<float> scales = weights.scales;
  for (int32_t i = 0; i < weights.zero_points.size; ++i) {
    if (weights.zero_points[i] != 0) {
      return op.fail(Code::kUnsupported, "int8 weights must have the zero point 0");
    }
  }
  if (scales.size == 1) {
    const float both = w.input_scale * scales[0];
    const Multiplier m =
        within_32_bits(product == ScaleProduct::kFloat && is_valid_scale(both)
                           ? multiplier_of(both, 1, w.output_scale)
                           : multiplier_of(w.input_scale, scales[0], w.output_scale));
    w.shrinks = m.shift < 0;
    w.multiplier = m.value;
    w.shift = static_cast<int8_t>(m.shift);
    return {};
  }
  if (scales.size != w.channel_count || weights.quantized_dimension != channel_axis) {
    return op.fail(Code::kInvalidModel,
                   "the weights have % scales along axis %, but need 1, or % along axis %",
                   scales.size, weights.quantized_dimension, w.channel_count, channel_axis);
  }
  int32_t largest = 0;  // Positive floats are in the order of their bits.
  for (int32_t i = 0; i < scales.size; ++i) largest = max(largest, bit_cast<int32_t>(scales[i]));
  w.shrinks = multiplier_of(w.input_scale, bit_cast<float>(largest), w.output_scale).shift < 0;
  w.weight_scales = static_cast<int32_t>(scales.data - op.model);
  return {};
}

Status read_weighting(Operation& op, int32_t channel_axis, int32_t activation_field,
                      ScaleProduct product, Weighting& w) {
  Activation activation{};
  Quantization input;
  Quantization output;
  TARN_TRY(op.read_activation(activation_field, &activation));
  TARN_TRY(op.read_quantization(op.inputs[0], true, &input));
  TARN_TRY(op.read_quantization(op.output, true, &output));
  w.element = lane_of(op.output.type);
  w.channel_count = op.inputs[1].shape[channel_axis];
  w.input_scale = input.scale;
  w.output_scale = output.scale;
  w.input_zero_point = static_cast<int8_t>(input.zero_point);
  w.zero_point = static_cast<int8_t>(output.zero_point);
  w.limits = limits_of(op.output.type, output, activation);
  TARN_TRY(read_bias(op, w));
  return w.element == Lane::kF32 ? Status{} : read_weight_scales(op, channel_axis, product, w);
}

// Both convolutions' options start alike, and have the height's dilation right after the width's.
Status read_window(Operation& op, int32_t dilation_field, int32_t output_channels, Window& w) {
  enum : int32_t { kPadding, kStrideWidth, kStrideHeight };
  const Shape& input = op.inputs[0].shape;
  const Shape& weights = op.inputs[1].shape;
  Padding padding{};
  TARN_TRY(op.read_padding(kPadding, &padding));
  w = {input[0],
       {input[1], 0, weights[1], op.options.scalar<int32_t>(kStrideHeight),
        op.options.scalar<int32_t>(dilation_field + 1, 1)},
       {input[2], 0, weights[2], op.options.scalar<int32_t>(kStrideWidth),
        op.options.scalar<int32_t>(dilation_field, 1)}};
  TARN_TRY(w.y.place(padding));
  TARN_TRY(w.x.place(padding));
  return op.set_output_shape({w.batches, w.y.output, w.x.output, output_channels});
}

Status check_convolution(Operation& op) {
  TARN_TRY(check_types(op));
  const Shape& input = op.inputs[0].shape;
  if (input.rank != 4 || input[3] == 0) {
    return op.fail(Code::kInvalidModel, "the input's shape % must have rank 4, and channels",
                   input);
  }
  return check_weights(op, 4);
}

Status prepare_matmul(Operation& op, MatmulParams& m, int32_t pixels, bool input_is_patches) {
  const bool constant = op.inputs[1].data != nullptr;
  const bool kept = op.allowance.keeps_tables;
  return m.prepare({m.weighting.element, pixels, m.depth, m.weighting.channel_count,
                    constant && op.allowance.pack_weights, constant && (kept || pixels > 1)},
                   input_is_patches, op.allowance.scratch_bytes, op.chooser);
}

}  // namespace

Status convolution(Operation& op) {
  enum : int32_t { kActivation = 3, kDilation };
  TARN_TRY(check_convolution(op));
  const Shape& weights = op.inputs[1].shape;
  auto& p = op.emit<ConvolutionParams>(kConvolutionKernel);
  p.input_channels = op.inputs[0].shape[3];
  if (weights[3] != p.input_channels) {
    const bool grouped = p.input_channels % weights[3] == 0;
    return op.fail(grouped ? Code::kUnsupported : Code::kInvalidModel,
                   "the input has % channels, but the weights' shape is %%", p.input_channels,
                   weights, grouped ? ": grouped convolution is not supported" : "");
  }
  TARN_TRY(read_window(op, kDilation, weights[0], p.window));
  TARN_TRY(read_weighting(op, 0, kActivation, ScaleProduct::kDouble, p.matmul.weighting));
  p.matmul.depth = weights.count() / weights[0];
  return prepare_matmul(op, p.matmul, p.window.output_extent(1).count(),
                        p.matmul.depth == p.input_channels);
}

Status depthwise_convolution(Operation& op) {
  enum : int32_t { kActivation = 4, kDilation };
  constexpr int32_t kMostTaps = 1 << 20;
  TARN_TRY(check_convolution(op));
  const Shape& weights = op.inputs[1].shape;
  const int32_t input_channels = op.inputs[0].shape[3];
  // The shapes give the depth multiplier. Converters don't always fill in the option.
  if (weights[0] != 1 || weights[3] % input_channels != 0) {
    return op.fail(Code::kInvalidModel,
                   "the weights' shape % must be [1, height, width, a multiple of % channels]",
                   weights, input_channels);
  }
  const int32_t taps = weights[1] * weights[2];
  if (taps > kMostTaps) {
    return op.fail(Code::kUnsupported, "the filter has % taps, and the limit is %", taps,
                   kMostTaps);
  }
  auto& p = op.emit<DepthwiseParams>(kDepthwiseKernel);
  p.depth_multiplier = weights[3] / input_channels;
  TARN_TRY(read_window(op, kDilation, weights[3], p.window));
  TARN_TRY(read_weighting(op, 3, kActivation, ScaleProduct::kDouble, p.weighting));
  p.loop = op.chooser.choose(&Backend::depthwise,
                             DepthwiseKind{p.weighting.element, taps, p.depth_multiplier});
  op.chooser.set_method("tap list");
  return p.loop == nullptr ? kNoLoop : Status{};
}

Status fully_connected(Operation& op) {
  enum : int32_t { kActivation, kWeightsFormat, kKeepDims };
  TARN_TRY(check_types(op));
  TARN_TRY(check_weights(op, 2));
  if (op.options.scalar<uint8_t>(kWeightsFormat) != 0) {
    return op.fail(Code::kUnsupported, "shuffled weights are not supported");
  }
  Shape shape = op.inputs[0].shape;
  const Shape& weights = op.inputs[1].shape;
  const int32_t depth = weights[1];
  const bool keep_dims = op.options.scalar<uint8_t>(kKeepDims) != 0;
  if (shape.count() % depth != 0 ||
      (keep_dims && (shape.rank == 0 || shape[shape.rank - 1] != depth))) {
    return op.fail(Code::kInvalidModel, "the input's shape % doesn't suit the weights' shape %",
                   shape, weights);
  }
  auto& p = op.emit<FullyConnectedParams>(kFullyConnectedKernel);
  p.batches = shape.count() / depth;
  p.matmul.depth = depth;
  if (!keep_dims) shape = {p.batches, depth};
  shape.dims[shape.rank - 1] = weights[0];
  TARN_TRY(op.set_output_shape(shape));
  TARN_TRY(read_weighting(op, 0, kActivation, ScaleProduct::kFloat, p.matmul.weighting));
  return prepare_matmul(op, p.matmul, p.batches, true);
}

}  // namespace tarn::ops

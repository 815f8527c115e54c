// CONV_2D, DEPTHWISE_CONV_2D and TRANSPOSE_CONV.
#include "tarn/compiler/operators/constant_channels.h"
#include "tarn/compiler/operators/layout.h"
#include "tarn/compiler/operators/struct_options.h"
#include "tarn/compiler/operators/unsigned_bytes.h"
#include "tarn/compiler/operators/weighted.h"
#include "tarn/compiler/operators/weighted_layer.h"
#include "tarn/kernels/convolution/convolution.h"
#include "tarn/kernels/convolution/depthwise.h"
#include "tarn/kernels/convolution/transposed_convolution.h"

namespace tarn::ops {
namespace {

// All three operators' options start alike.
enum : int32_t { kPadding, kStrideWidth, kStrideHeight };

// The height's dilation comes right after the width's.
Status read_window(Operation& op, int32_t dilation_field, int32_t output_channels, Window& w) {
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
  const Shape output{w.batches, w.y.output, w.x.output, output_channels};
  op.stand_upright(w);
  return op.set_output_shape(output);
}

Status check_convolution(Operation& op, WeightedLayer& layer, const Shape& input) {
  if (!has_unsigned_weights(op)) TARN_TRY(layer.check_types());
  if (input.rank != 4 || input[3] == 0) {
    return op.fail(Code::kInvalidModel, "the input's shape % must have rank 4, and channels",
                   input);
  }
  return layer.check_weights(4);
}

// With `transposes`, the weights' shape is the usual one, but they are stored with the channels
// last.
Status emit_product(Operation& op, WeightedLayer& layer, const Window& window, bool transposes) {
  const Shape& weights = op.inputs[1].shape;
  const int32_t depth = weights.count() / weights[0];
  auto& p = layer.emit<ConvolutionParams>(kConvolutionKernel, kStagedConvolutionKernel,
                                          WeightAxis::kColumns, depth);
  p.input_channels = op.inputs[0].shape[3];
  p.window = window;
  p.matmul.transposes_weights = transposes;
  TARN_TRY(layer.read_requantization(0, depth, p.matmul.requantization));
  if (op.is_ahead_of_time() && !transposes &&
      layer.try_winograd({p.matmul.requantization, window, p.input_channels})) {
    return layer.finish();
  }
  TARN_TRY(layer.prepare_matmul(p.matmul, window.output_extent(1).count(), depth,
                                depth == weights[3], true));
  return layer.finish();
}

Status emit_convolution(Operation& op, WeightedLayer& layer, const Window& window,
                        bool transposes) {
  ConstantChannels constant_channels;
  bool has_constants = false;
  AheadOfTime* const host = op.graph.ahead_of_time();
  if (host != nullptr && !host->skips_passes && !transposes) {
    const Shape& weights = op.inputs[1].shape;
    Requantization requantization;
    TARN_TRY(layer.read_requantization(0, weights.count() / weights[0], requantization));
    has_constants = constant_channels.remove(op, *host, requantization);
  }
  TARN_TRY(emit_product(op, layer, window, transposes));
  return TARN_AHEAD_OF_TIME && has_constants ? constant_channels.insert(op) : Status{};
}

// With one input channel, a depthwise convolution is an ordinary one, whose micro-kernels are
// better at large windows.
bool is_better_as_product(const Operation& op, int32_t taps) {
  constexpr int32_t kFewestTaps = 16;
  constexpr int32_t kFewestChannels = 4;
  const Tensor& weights = op.inputs[1];
  return !op.budget.wants_small_code() && op.inputs[0].shape[3] == 1 && taps >= kFewestTaps &&
         weights.shape[3] >= kFewestChannels && is_quantized(op.inputs[0].type) &&
         weights.data != nullptr && weights.packing == Packing::kNone &&
         (weights.scales.size == 1 || weights.quantized_dimension == 3);
}

Status emit_as_product(Operation& op, WeightedLayer& layer, const Window& window) {
  Tensor& weights = op.inputs[1];
  const int32_t channels = weights.shape[3];
  swap(weights.shape.dims[0], weights.shape.dims[3]);
  weights.quantized_dimension = 0;
  uint8_t* const room = op.is_ahead_of_time()
                            ? op.graph.ahead_of_time()->room_for_constant(weights.bytes())
                            : nullptr;
  if (room != nullptr) {
    transpose_weights(weights.data, weights.bytes() / channels, channels, room);
    op.set_constant(&weights, room);
  }
  return emit_convolution(op, layer, window, room == nullptr);
}

Status check_transposed(Operation& op, WeightedLayer& layer, const Shape& input) {
  const Shape& weights = op.inputs[1].shape;
  TARN_TRY(check_convolution(op, layer, input));
  if (weights[3] == input[3] && input[1] != 0 && input[2] != 0) return {};
  return op.fail(Code::kInvalidModel, "the input's shape % doesn't suit the weights' shape %",
                 input, weights);
}

Status emit_transposed(Operation& op, WeightedLayer& layer, const Tensor& input, const Scatter& y,
                       const Scatter& x) {
  const Shape& weights = op.inputs[1].shape;
  auto& p = op.emit<TransposedConvolutionParams>(kTransposedConvolutionKernel, input, op.inputs[1]);
  p.batches = input.shape[0];
  p.input_channels = weights[3];
  p.y = y;
  p.x = x;
  const int32_t depth = y.most_taps() * x.most_taps() * weights[3];
  TARN_TRY(layer.read_requantization(0, depth, p.matmul.requantization));
  op.multiply_accumulates = int64_t{input.shape.count() / weights[3]} * weights.count();
  p.weights = layer.stored_weights();
  p.weights.choose_block(weights[0], depth, 4, op.budget.scratch_bytes);
  const int32_t pixels = divide_up(y.output, y.stride) * divide_up(x.output, x.stride);
  TARN_TRY(layer.prepare_matmul(p.matmul, pixels, depth, false, false));
  return layer.finish("a convolution for each phase of the strides");
}

}  // namespace

Status convolution(Operation& op) {
  enum : int8_t { kActivation = 3, kDilation, kBiasType = 6 };
  WeightedLayer layer(op, op.inputs[0], 2, {kActivation, kBiasType, false});
  TARN_TRY(check_convolution(op, layer, op.inputs[0].shape));
  const Shape& weights = op.inputs[1].shape;
  const int32_t input_channels = op.inputs[0].shape[3];
  if (input_channels % weights[3] != 0 || weights[0] % (input_channels / weights[3]) != 0) {
    return op.fail(Code::kInvalidModel,
                   "the input has % channels, but the weights' shape is %: they must make whole "
                   "groups, each with as many outputs",
                   input_channels, weights);
  }
  Window window;
  TARN_TRY(read_window(op, kDilation, weights[0], window));
  if (has_unsigned_weights(op)) {
    if (input_channels == weights[3]) return op.uint8_layers->emit_product(op, kActivation, window);
    return op.fail(Code::kUnsupported, "a grouped convolution can't be uint8");
  }
  return emit_convolution(op, layer, window, false);
}

Status depthwise_convolution(Operation& op) {
  enum : int8_t { kActivation = 4, kDilation };
  constexpr int32_t kMaxTaps = 1 << 20;
  WeightedLayer layer(op, op.inputs[0], 2, {kActivation, WeightedLayer::kNoField, false});
  TARN_TRY(check_convolution(op, layer, op.inputs[0].shape));
  const Shape& weights = op.inputs[1].shape;
  const int32_t input_channels = op.inputs[0].shape[3];
  // The shapes give the depth multiplier. Converters don't always fill in the option.
  if (weights[0] != 1 || weights[3] % input_channels != 0) {
    return op.fail(Code::kInvalidModel,
                   "the weights' shape % must be [1, height, width, a multiple of % channels]",
                   weights, input_channels);
  }
  const int32_t taps = weights[1] * weights[2];
  if (taps > kMaxTaps) {
    return op.fail(Code::kUnsupported, "the filter has % taps, and the limit is %", taps, kMaxTaps);
  }
  Window window;
  TARN_TRY(read_window(op, kDilation, weights[3], window));
  if (has_unsigned_weights(op)) return op.uint8_layers->emit_depthwise(op, kActivation, window);
  if (is_better_as_product(op, taps)) return emit_as_product(op, layer, window);
  auto& p = layer.emit<DepthwiseParams>(kDepthwiseKernel, kStagedDepthwiseKernel,
                                        WeightAxis::kChannels, taps);
  p.depth_multiplier = weights[3] / input_channels;
  p.window = window;
  TARN_TRY(layer.read_requantization(3, taps, p.requantization));
  TARN_TRY(layer.prepare_depthwise(p));
  return layer.finish();
}

Status transpose_convolution(Operation& op) {
  enum : int8_t { kActivation = 3 };
  Tensor& input = op.inputs[2];
  const Shape& weights = op.inputs[1].shape;
  WeightedLayer layer(op, input, 3, {kActivation, WeightedLayer::kNoField, false});
  TARN_TRY(check_transposed(op, layer, input.shape));
  Shape shape;
  TARN_TRY(read_output_dims(op, op.inputs[0], "output shape", {0, 4}, &shape));
  if (shape.rank != 4 || shape[0] != input.shape[0] || shape[3] != weights[0]) {
    return op.fail(Code::kInvalidModel, "the output shape % must be [%, height, width, %]", shape,
                   input.shape[0], weights[0]);
  }
  TARN_TRY(op.set_output_shape(shape));
  Scatter y{input.shape[1], shape[1], weights[1], op.options.scalar<int32_t>(kStrideHeight)};
  Scatter x{input.shape[2], shape[2], weights[2], op.options.scalar<int32_t>(kStrideWidth)};
  Padding padding{};
  TARN_TRY(op.read_padding(kPadding, &padding));
  TARN_TRY(y.place(padding));
  TARN_TRY(x.place(padding));
  return emit_transposed(op, layer, input, y, x);
}

// MediaPipe's has no input for the output's shape. With SAME padding XNNPACK makes that the input's
// times the stride, and MediaPipe's own kernel may make it less. The stored shape says which.
Status transpose_convolution_with_bias(Operation& op) {
  Tensor& input = op.inputs[0];
  const Shape& weights = op.inputs[1].shape;
  WeightedLayer layer(op, input, 2, {WeightedLayer::kNoField, WeightedLayer::kNoField, false});
  TARN_TRY(check_transposed(op, layer, input.shape));
  int32_t fields[kStrideHeight + 1];
  Padding padding{};
  TARN_TRY(read_struct_options(op, kStrideHeight + 1, fields, &padding));
  Scatter axes[] = {{input.shape[1], 0, weights[1], fields[kStrideHeight]},
                    {input.shape[2], 0, weights[2], fields[kStrideWidth]}};
  Shape shape{input.shape[0]};
  for (Scatter& s : axes) {
    TARN_TRY(s.place(padding));
    const int64_t whole = int64_t{s.input - 1} * s.stride + s.taps;
    int32_t cut = 0;
    if (padding == Padding::kSame) {
      cut = max(s.taps - 1 - (s.input - 1) % s.stride, int32_t{0});
      if (op.output.shape[shape.rank] != whole - cut) cut = s.taps - s.stride;
    }
    TARN_TRY(append_axis(op, &shape, whole - cut));
    s.output = shape[shape.rank - 1];
    s.pad = max(cut, int32_t{0}) / 2;
  }
  TARN_TRY(append_axis(op, &shape, weights[0]));
  TARN_TRY(op.set_output_shape(shape));
  return emit_transposed(op, layer, input, axes[0], axes[1]);
}

}  // namespace tarn::ops

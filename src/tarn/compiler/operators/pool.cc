#include "tarn/kernels/pooling/pool_method.h"

#include "tarn/compiler/operators/checks.h"
#include "tarn/compiler/operators/layout.h"
#include "tarn/compiler/operators/pooling.h"
#include "tarn/compiler/operators/struct_options.h"
#include "tarn/compiler/operators/unary.h"
#include "tarn/kernels/pooling/pool_indices.h"
#include "tarn/kernels/pooling/reduce.h"

namespace tarn::ops {

namespace {

TARN_INLINE Status emit_pool(Operation& op, Pool kind, PoolOptions& options) {
  const StoredTensor& input = op.inputs[0];
  TARN_TRY(op.require_output_type(input.type));
  TARN_TRY(op.read_quantization(input, false, &options.input));
  TARN_TRY(op.read_quantization(op.output, false, &options.output));

  ReducerSpec spec{};
  Window window;
  const Status typed = pool_spec(kind, input.type, options, &spec);
  if (!typed.ok()) return op.fail(typed.code(), "%, but is %", typed.message(), input.type);
  const Status placed = place_pool(input.shape, options, &window);
  if (!placed.ok()) {
    return op.fail(placed.code(), "% (input %, window %x%, stride %x%)", placed.message(),
                   input.shape, options.window_height, options.window_width, options.stride_height,
                   options.stride_width);
  }
  const int32_t channels = input.shape[3];
  TARN_TRY(op.set_output_shape({window.batches, window.y.output, window.x.output, channels}));

  if (!kOnlyDirectPools && is_global(window)) {
    ReduceMicroKernels micro_kernels;
    TARN_TRY(prepare_reduce(spec, ReduceShape(input.shape, kHeightAndWidth), op.scratch_for_rows(),
                            op.chooser, &op.emit<ReduceParams>(kReduceKernel), &micro_kernels));
    op.set_micro_kernels(micro_kernels);
    return {};
  }
  op.stand_upright(window);
  const PoolVariant variant = op.budget.wants_small_code() ? kSmallPool : kFastPool;
  PoolMicroKernels micro_kernels;
  TARN_TRY(variant.prepare(spec, window, channels, op.scratch_for_rows(), op.chooser,
                           &op.emit<PoolParams>(*variant.kernel), &micro_kernels));
  op.set_micro_kernels(micro_kernels);
  return {};
}

Status read_mediapipe_options(Operation& op, PoolOptions* options) {
  enum : int32_t { kPadding, kStrideWidth, kStrideHeight, kWidth, kHeight, kActivation, kCount };
  int32_t fields[kCount];
  Padding padding{};
  TARN_TRY(read_struct_options(op, kCount, fields, &padding));
  if (fields[kActivation] < 0 || fields[kActivation] > static_cast<int32_t>(Activation::kRelu6)) {
    return op.fail(Code::kUnsupported, "the fused activation % is not supported",
                   fields[kActivation]);
  }
  *options = {fields[kHeight],      fields[kWidth], fields[kStrideHeight],
              fields[kStrideWidth], padding,        static_cast<Activation>(fields[kActivation])};
  return {};
}

}  // namespace

Status pool(Operation& op, Pool kind) {
  enum : int32_t { kPadding, kStrideWidth, kStrideHeight, kWidth, kHeight, kActivation };
  PoolOptions options{op.options.scalar<int32_t>(kHeight), op.options.scalar<int32_t>(kWidth),
                      op.options.scalar<int32_t>(kStrideHeight),
                      op.options.scalar<int32_t>(kStrideWidth)};
  TARN_TRY(op.read_padding(kPadding, &options.padding));
  TARN_TRY(op.read_activation(kActivation, &options.activation));
  return emit_pool(op, kind, options);
}

Status max_pool_with_indices(Operation& op) {
  const Tensor& input = op.inputs[0];
  PoolOptions options;
  TARN_TRY(require_output_count(op, 2));
  TARN_TRY(read_mediapipe_options(op, &options));
  TARN_TRY(emit_pool(op, Pool::kMax, options));
  const Shape shape = op.output.shape;

  TARN_TRY(op.next_output());
  TARN_TRY(require_type(op, op.output, "indices", Type::kFloat32));
  TARN_TRY(op.set_output_shape(shape));
  Window window;
  const SearchLoop* micro_kernel = nullptr;
  TARN_TRY(place_whole_windows(input.shape, options, &window));
  TARN_TRY(prepare_pool_indices(window, shape[3], input.type, /*as_floats=*/true,
                                op.budget.scratch_bytes, op.chooser,
                                &op.emit<PoolIndicesParams>(kPoolIndicesKernel), &micro_kernel));
  op.set_micro_kernels(micro_kernel);
  return {};
}

// As in MediaPipe, the output is the window's size times the input's, whatever the strides and the
// padding say.
Status unpool(Operation& op) {
  const Tensor& input = op.inputs[0];
  const Shape& in = input.shape;
  PoolOptions options;
  TARN_TRY(read_mediapipe_options(op, &options));
  if (in.rank != 4 || (input.type != Type::kFloat32 && !is_quantized(input.type))) {
    return op.fail(Code::kInvalidModel,
                   "the input is % %, but must be float32 or quantised, of rank 4", input.type, in);
  }
  TARN_TRY(require_type_and_shape(op, op.inputs[1], "indices", Type::kFloat32, in));
  Window w{in[0],
           {in[1], 0, options.window_height, options.stride_height},
           {in[2], 0, options.window_width, options.stride_width}};
  Shape shape{in[0]};
  Slide* const slides[] = {&w.y, &w.x};
  for (Slide* const s : slides) {
    TARN_TRY(Slide(*s).place(Padding::kSame));
    TARN_TRY(append_axis(op, &shape, int64_t{s->input} * s->taps));
    const int64_t reach = int64_t{s->input - 1} * s->stride + s->taps;
    if (reach > kMaxBytes)
      return op.fail(Code::kUnsupported, "the stride % is too large", s->stride);
    s->pad = max(static_cast<int32_t>(reach) - shape[shape.rank - 1], int32_t{0}) / 2;
  }
  TARN_TRY(check_indexed_window(w));
  TARN_TRY(append_axis(op, &shape, in[3]));
  TARN_TRY(op.require_output_type(input.type));
  TARN_TRY(op.set_output_shape(shape));
  TARN_TRY(match_output_quantization(op, &op.inputs[0]));
  op.emit<UnpoolParams>(kUnpoolKernel) = {{in[1], shape[1], w.y.taps, w.y.stride, w.y.pad},
                                          {in[2], shape[2], w.x.taps, w.x.stride, w.x.pad},
                                          in[0],
                                          in[3],
                                          op.output.quantization().zero_point,
                                          /*has_floats=*/true};
  op.chooser.set_method("scattered");
  return {};
}

}  // namespace tarn::ops

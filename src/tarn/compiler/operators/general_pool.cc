// STABLEHLO_REDUCE_WINDOW, as PyTorch's pools are converted, and TensorFlow's 3-D pools.
#include "tarn/kernels/pooling/general_pool.h"

#include "tarn/compiler/operators/binary.h"
#include "tarn/compiler/operators/named_options.h"
#include "tarn/compiler/operators/pooling.h"
#include "tarn/kernels/pooling/pool_method.h"

namespace tarn::ops {
namespace {

Status emit_general_pool(Operation& op, ReducerKind kind, const WindowAxis* axes) {
  const Tensor& input = op.inputs[0];
  ReducerSpec spec{kind, input.type, {}, {}};
  TARN_TRY(op.require_output_type(input.type));
  TARN_TRY(op.read_quantization(input, false, &spec.input));
  TARN_TRY(op.read_quantization(op.output, false, &spec.output));
  PoolGeometry geometry;
  Shape shape;
  TARN_TRY(place_general_pool(input.shape, axes, &geometry, &shape));
  TARN_TRY(op.set_output_shape(shape));
  if (is_ordinary_pool(geometry, spec) && !op.budget.wants_small_code()) {
    PoolMicroKernels micro_kernels;
    TARN_TRY(prepare_pool(spec, geometry.volume.window, geometry.channels, op.budget.scratch_bytes,
                          op.chooser, &op.emit<PoolParams>(kPoolKernel), &micro_kernels));
    op.set_micro_kernels(micro_kernels);
    return {};
  }
  ReducerMicroKernels micro_kernels;
  TARN_TRY(prepare_general_pool(spec, geometry, op.budget.scratch_bytes, op.chooser,
                                &op.emit<GeneralPoolParams>(kGeneralPoolKernel), &micro_kernels));
  op.set_micro_kernels(micro_kernels);
  return {};
}

// The code of a subgraph's operator, if it has just one, between its two inputs and its output.
int32_t sole_operator(Model& model, int32_t subgraph, int32_t caller, Text& why) {
  if (subgraph < 0 || subgraph >= model.subgraph_count()) return -1;
  model.select(subgraph);
  const Vector<int32_t> inputs = model.inputs();
  StoredOperator op;
  const bool is_sole = model.operator_count() == 1 && inputs.size == 2 &&
                       model.outputs().size == 1 && model.read_operator(0, &op, why) == Code::kOk &&
                       op.inputs.size == 2 && op.outputs.size == 1 &&
                       op.outputs[0] == model.outputs()[0] && inputs[0] != inputs[1] &&
                       min(op.inputs[0], op.inputs[1]) == min(inputs[0], inputs[1]) &&
                       max(op.inputs[0], op.inputs[1]) == max(inputs[0], inputs[1]);
  model.select(caller);
  if (!is_sole) return -1;
  // An ADD's first option is its activation.
  const bool clamps =
      op.code == static_cast<int32_t>(Builtin::kAdd) && op.options.scalar<uint8_t>(0) != 0;
  return clamps ? -1 : op.code;
}

Status read_body(Operation& op, int32_t subgraph, ReducerKind* kind) {
  enum : int32_t { kStablehloAdd = 163, kStablehloMaximum = 166, kStablehloMinimum = 181 };
  switch (sole_operator(op.graph.model(), subgraph, op.graph.calls.frame().subgraph, op.why)) {
    case static_cast<int32_t>(Builtin::kAdd):
    case kStablehloAdd:
      *kind = ReducerKind::kSum;
      return {};
    case static_cast<int32_t>(Builtin::kMaximum):
    case kStablehloMaximum:
      *kind = ReducerKind::kMax;
      return {};
    case static_cast<int32_t>(Builtin::kMinimum):
    case kStablehloMinimum:
      *kind = ReducerKind::kMin;
      return {};
    default:
      return op.fail(Code::kUnsupported,
                     "its body, subgraph %, must be one maximum, minimum or sum of its two inputs",
                     subgraph);
  }
}

Status read_axes(Operation& op, int32_t rank, WindowAxis* axes) {
  enum : int32_t { kWindow, kStrides, kBaseDilations, kDilations, kPadding };
  constexpr const char* kNames[] = {"window", "strides", "base dilations", "dilations", "padding"};
  for (int32_t field = kWindow; field <= kPadding; ++field) {
    const int32_t size = op.options.vector<int64_t>(field).size;
    const int32_t wanted = field == kPadding ? 2 * rank : rank;
    if (size != wanted && (size != 0 || field == kWindow)) {
      return op.fail(Code::kInvalidModel, "its % must have % values for rank %, not %",
                     kNames[field], wanted, rank, size);
    }
  }
  const auto at = [&](int32_t field, int32_t index, int32_t otherwise) {
    const auto values = op.options.vector<int64_t>(field);
    return values.size == 0
               ? otherwise
               : static_cast<int32_t>(clamp<int64_t>(values[index], INT32_MIN, INT32_MAX));
  };
  for (int32_t i = 0; i < rank; ++i) {
    if (at(kBaseDilations, i, 1) != 1)
      return op.fail(Code::kUnsupported, "base dilations are not supported");
    axes[i] = {at(kWindow, i, 1), at(kStrides, i, 1), at(kDilations, i, 1), at(kPadding, 2 * i, 0),
               at(kPadding, 2 * i + 1, 0)};
  }
  return {};
}

// Whether a scalar is known to change no result.
bool is_identity(const Tensor& value, ReducerKind kind) {
  if (value.values == nullptr) return false;
  if (value.type == Type::kFloat32) {
    const auto bits = load<int32_t>(value.values);
    if (kind == ReducerKind::kSum) return (bits & INT32_MAX) == 0;
    return bits == (kind == ReducerKind::kMax ? kMinusInfinityBits : kInfinityBits);
  }
  const int32_t bytes = size_of(value.type);
  const bool is_unsigned = value.type == Type::kUint8;
  const int64_t x = is_unsigned  ? *value.values
                    : bytes == 1 ? load<int8_t>(value.values)
                                 : load_integer(value.values, 0, bytes);
  if (kind == ReducerKind::kSum) return x == value.quantization().zero_point;
  const int64_t high = is_unsigned ? UINT8_MAX : INT64_MAX >> (64 - 8 * bytes);
  return x == (kind == ReducerKind::kMin ? high : is_unsigned ? 0 : -high - 1);
}

}  // namespace

Status reduce_window(Operation& op) {
  enum : int32_t { kBody = 5 };
  Tensor& input = op.inputs[0];
  const Tensor& initial = op.inputs[1];
  if (initial.type != input.type || initial.shape.count() != 1) {
    return op.fail(Code::kInvalidModel, "the initial value must be one %, but is % %", input.type,
                   initial.type, initial.shape);
  }
  ReducerKind kind{};
  WindowAxis axes[kMaxRank];
  TARN_TRY(read_body(op, op.options.scalar<int32_t>(kBody), &kind));
  TARN_TRY(read_axes(op, input.shape.rank, axes));
  TARN_TRY(emit_general_pool(op, kind, axes));
  if (is_identity(initial, kind)) return {};
  if (kind == ReducerKind::kSum)
    return op.fail(Code::kUnsupported, "a sum's initial value must be the constant 0");
  // Padding holds the initial value too, which makes no difference to an extreme.
  input = op.output;
  TARN_TRY(op.finish_step(&input));
  op.inputs[1].shape = {};
  return extreme(op, kind == ReducerKind::kMax ? BinaryOp::kMaximum : BinaryOp::kMinimum);
}

Status pool_3d(Operation& op, Pool kind) {
  constexpr int32_t kRank = 5;
  const Tensor& input = op.inputs[0];
  if (input.shape.rank != kRank) {
    return op.fail(Code::kInvalidModel, "the input's shape % must have rank 5", input.shape);
  }
  if (input.type != Type::kFloat32 && !is_quantized(input.type)) {
    return op.fail(Code::kUnsupported, "the type % is not supported", input.type);
  }
  NamedOptions options(op);
  int32_t sizes[kRank];
  int32_t strides[kRank];
  options.integers("ksize", kRank, sizes);
  options.integers("strides", kRank, strides);
  // The lists are in the order of the axes, so the data's format makes no difference.
  const auto padding = static_cast<Padding>(options.choice("padding", "SAME", "VALID"));
  TARN_TRY(options.status());
  WindowAxis axes[kRank];
  for (int32_t i = 0; i < kRank; ++i) {
    Slide s{input.shape[i], 0, sizes[i], strides[i]};
    TARN_TRY(s.place(padding));
    const int32_t reach = s.output == 0 ? 0 : s.start(s.output - 1) + s.taps;
    axes[i] = {sizes[i], strides[i], 1, s.pad, max(reach - s.input, int32_t{0})};
  }
  return emit_general_pool(op, kind == Pool::kMax ? ReducerKind::kMax : ReducerKind::kAverage,
                           axes);
}

}  // namespace tarn::ops

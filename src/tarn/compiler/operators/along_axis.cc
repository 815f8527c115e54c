#include "tarn/compiler/operators/along_axis.h"

#include "tarn/compiler/operators/unary.h"
#include "tarn/kernels/core/clamp_range.h"
#include "tarn/kernels/elementwise/normalize.h"
#include "tarn/kernels/pooling/cumulative.h"

namespace tarn::ops {
namespace {

// Known to be false when the build lacks the type, so that its code is left out.
TARN_INLINE bool keeps_type(const Operation& op, Type type) {
  return has_type(type) && op.inputs[0].type == type && op.output.type == type;
}

Status report_generic_code(Operation& op, const char* method) {
  op.chooser.use_generic_code();
  op.chooser.set_method(method);
  return {};
}

Status normalize(Operation& op, const Kernel& kernel, Multiplier to_exponent = {}) {
  op.emit<NormalizeParams>(kernel) = {
      op.extent_of(op.output.shape), {op.inputs[0].quantization().zero_point}, to_exponent};
  return report_generic_code(op, keeps_type(op, Type::kFloat32) ? "float32" : "fixed point");
}

// Without a table each element takes two exponentials. A few classes aren't worth a table's room.
bool softmax_table_pays(const Operation& op) {
  constexpr int32_t kFewestElements = 32;
  constexpr int64_t kCyclesSavedEach = 300;
  const int32_t count = op.output.shape.count();
  return !op.budget.wants_small_code() &&
         count >= (op.budget.keeps_tables ? kFewestElements : kSoftmaxTableEntries) &&
         op.may_spend_flash(FlashRequest::Use::kTable, kSoftmaxTableBytes,
                            count * kCyclesSavedEach);
}

template <bool kOnlyInt8>
TARN_INLINE Status prepare_softmax(Operation& op) {
  enum : int32_t { kBeta };
  const Type to = op.output.type;
  const bool from_int8 = has_type(Type::kInt8) && op.inputs[0].type == Type::kInt8 &&
                         (to == Type::kInt8 || to == Type::kInt16);
  const bool is_float = !kOnlyInt8 && keeps_type(op, Type::kFloat32);
  const bool is_int16 = !kOnlyInt8 && keeps_type(op, Type::kInt16);
  if (!from_int8 && !is_float && !is_int16) return refuse_conversion(op);
  Ends ends;
  TARN_TRY(read_ends(op, &ends));
  const auto beta = op.options.scalar<float>(kBeta);
  if ((bits_of(beta) & INT32_MAX) != 0 && !is_valid_scale(beta)) {
    return op.fail(Code::kInvalidModel, "beta must be finite and not negative");
  }
  if (is_int16) {
    TARN_TRY(require_output_quantization(op, 32768, 0));
    return normalize(op, kSoftmaxInt16Kernel, softmax_int16_multiplier(ends.input.scale, beta));
  }
  if (!is_float) {
    const ClampRange range = clamp_range_of(to);
    TARN_TRY(require_output_quantization(op, range.high - range.low + 1, range.low));
    const Multiplier to_exponent = softmax_int8_multiplier(ends.input.scale, beta);
    if (to != Type::kInt8) return normalize(op, kSoftmaxInt8ToInt16Kernel, to_exponent);
    if (!softmax_table_pays(op)) return normalize(op, kSoftmaxInt8Kernel, to_exponent);
    TARN_TRY(normalize(op, kTabledSoftmaxKernel, to_exponent));
    op.set_table_filler(kSoftmaxTable);
    op.chooser.set_method("table");
    return {};
  }
  auto& p = op.emit<NormalizeParams>(kSoftmaxFloatKernel) = {op.extent_of(op.output.shape), {}, {}};
  p.beta = beta;
  return report_generic_code(op, "float32");
}

}  // namespace

Status softmax(Operation& op) { return prepare_softmax<false>(op); }

Status int8_softmax(Operation& op) { return prepare_softmax<true>(op); }

Status log_softmax(Operation& op) {
  Ends ends;
  TARN_TRY(read_ends(op, &ends));
  if (keeps_type(op, Type::kFloat32)) return normalize(op, kLogSoftmaxFloatKernel);
  if (!keeps_type(op, Type::kInt8)) return refuse_conversion(op);
  TARN_TRY(require_output_quantization(op, 16, INT8_MAX));
  return normalize(op, kLogSoftmaxInt8Kernel, softmax_int8_multiplier(ends.input.scale, 1));
}

Status l2_normalization(Operation& op) {
  enum : int32_t { kActivation };
  if (op.options.scalar<uint8_t>(kActivation) != 0) {
    return op.fail(Code::kUnsupported, "a fused activation is not supported");
  }
  Ends ends;
  TARN_TRY(read_ends(op, &ends));
  if (keeps_type(op, Type::kFloat32)) return normalize(op, kL2NormalizeFloatKernel);
  if (!keeps_type(op, Type::kInt8)) return refuse_conversion(op);
  TARN_TRY(require_output_quantization(op, 128, 0));
  return normalize(op, kL2NormalizeInt8Kernel);
}

Status cumulative_sum(Operation& op) {
  enum : int32_t { kExclusive, kReverse };
  const Tensor& input = op.inputs[0];
  const Tensor& axis = op.inputs[1];
  if (!keeps_type(op, Type::kFloat32) && !keeps_type(op, Type::kInt8) &&
      !keeps_type(op, Type::kInt32) && !keeps_type(op, Type::kInt64)) {
    return refuse_conversion(op);
  }
  Ends ends;
  TARN_TRY(read_ends(op, &ends));
  auto& p = op.emit<CumulativeParams>(kCumulativeKernel);
  p.shape = input.shape;
  p.type = input.type;
  p.axis_is_fed = axis.values == nullptr && axis.type == Type::kInt32 && axis.shape.count() == 1;
  TARN_TRY(p.axis_is_fed ? op.resolve_axis(0, input.shape.rank, &p.axis)
                         : op.read_axis(axis, input.shape.rank, &p.axis));
  p.exclusive = op.options.scalar<uint8_t>(kExclusive) != 0;
  p.reverse = op.options.scalar<uint8_t>(kReverse) != 0;
  p.input_zero_point = ends.input.zero_point;
  p.zero_point = ends.output.zero_point;
  p.multiplier = multiplier_of(ends.input.scale, 1, ends.output.scale, -kCumulativeHeadroom);
  return report_generic_code(op, is_quantized(p.type) ? "fixed point" : name_of(p.type));
}

}  // namespace tarn::ops

#include "tarn/compiler/operators/binary.h"

#include "tarn/base/exact_float.h"
#include "tarn/compiler/operators/channel_tables.h"
#include "tarn/compiler/operators/unary.h"
#include "tarn/kernels/core/clamp_range.h"
#include "tarn/kernels/elementwise/binary.h"
#include "tarn/kernels/elementwise/select.h"

namespace tarn::ops {
namespace {

Status refuse_types(Operation& op, const Tensor& a, const Tensor& b) {
  if (a.type == b.type) return refuse_type(op, a.type);
  return op.fail(Code::kUnsupported, "the types % and % are not supported together", a.type,
                 b.type);
}

Status common_shape(Operation& op, const Shape& a, const Shape& b, Shape* common) {
  if (!Broadcast::common_shape(a, b, common)) {
    return op.fail(Code::kInvalidModel, "the shapes % and % don't broadcast", a, b);
  }
  return op.require_fit(*common, op.output.type);
}

// For two inputs of one type.
Status check_pair(Operation& op, Type output) {
  const Tensor& a = op.inputs[0];
  const Tensor& b = op.inputs[1];
  if (a.type != b.type) return refuse_types(op, a, b);
  TARN_TRY(op.require_output_type(output));
  Shape shape;
  TARN_TRY(common_shape(op, a.shape, b.shape, &shape));
  return op.set_output_shape(shape);
}

// As BroadcastParams::is_monotonic says. With no left shift, nothing in the arithmetic can wrap.
bool is_monotonic(BinaryOp kind, const Tensor& first, const Tensor& second, const BinaryParams& p) {
  const int32_t count = second.shape.count();
  const bool is_per_channel = second.shape.rank > 0 && second.shape[second.shape.rank - 1] == count;
  if (!is_quantized(first.type) || second.type != first.type || second.data == nullptr ||
      second.packing != Packing::kNone || (count != 1 && !is_per_channel) || p.result.shift > 0) {
    return false;
  }
  if (kind == BinaryOp::kAdd) return true;
  if (kind == BinaryOp::kSubtract) return !p.swapped;
  if (kind != BinaryOp::kMultiply || first.type == Type::kUint8) return false;
  for (int32_t i = 0; i < count; ++i) {
    const int32_t stored =
        first.type == Type::kInt8 ? load<int8_t>(second.data, i) : load<int16_t>(second.data, i);
    if (stored < p.second_zero_point) return false;
  }
  return true;
}

// `params` describe `a` first, and `b` second.
Status emit_pair(Operation& op, BinaryOp kind, const Tensor& a, const Tensor& b, const Shape& shape,
                 const BinaryParams& params) {
  const Broadcast broadcast(a.shape, b.shape, shape);
  // Micro-kernels are fastest with the more widely broadcast input second.
  const bool swapped = broadcast.repeats[0] > broadcast.repeats[1];
  auto& p = op.emit<BroadcastParams>(kBinaryKernel, swapped ? b : a, swapped ? a : b);
  p.broadcast = broadcast;
  if (op.stands_upright(shape)) p.broadcast.stand_upright();
  op.keep_params_bytes(p.used_bytes());
  p.arithmetic = params;
  if (swapped) {
    swap(p.broadcast.repeats[0], p.broadcast.repeats[1]);
    p.arithmetic.swap_operands();
  }
  if (op.is_ahead_of_time() && p.broadcast.repeats[0] == 0) {
    p.is_monotonic = is_monotonic(kind, swapped ? b : a, swapped ? a : b, p.arithmetic);
    if (try_channel_tables(op, kind, swapped ? b : a, swapped ? a : b, p)) return {};
  }
  const BinaryLoop* const micro_kernel =
      op.chooser.choose(&Backend::binary, BinaryKind{kind, lane_of(a.type), lane_of(b.type)});
  op.set_micro_kernels(micro_kernel);
  op.chooser.set_method("elementwise");
  return micro_kernel == nullptr ? refuse_types(op, a, b) : Status{};
}

Status emit_output(Operation& op, BinaryOp kind, const BinaryParams& params) {
  return emit_pair(op, kind, op.inputs[0], op.inputs[1], op.output.shape, params);
}

struct Scales {
  float a = 1;
  float b = 1;
  float output = 1;
};

// Also fills in the zero points and the clamp range.
Status read_scales(Operation& op, Activation activation, Scales* scales, BinaryParams* p) {
  const Type type = op.output.type;
  if (type == Type::kInt32 || type == Type::kInt64) {
    constexpr ClampRange kLimits[] = {{INT32_MIN, INT32_MAX}, {0, INT32_MAX}, {-1, 1}, {0, 6}};
    p->limits = kLimits[static_cast<int>(activation)];
    return {};
  }
  Quantization a;
  Quantization b;
  Quantization output;
  TARN_TRY(op.read_quantization(op.inputs[0], true, &a));
  TARN_TRY(op.read_quantization(op.inputs[1], true, &b));
  TARN_TRY(op.read_quantization(op.output, true, &output));
  *scales = {a.scale, b.scale, output.scale};
  p->first_zero_point = static_cast<int16_t>(a.zero_point);
  p->second_zero_point = static_cast<int16_t>(b.zero_point);
  p->zero_point = static_cast<int16_t>(output.zero_point);
  p->limits = clamp_range_of(type, output, activation);
  return {};
}

// The product of two int16 with zero points would outgrow 32 bits.
Status require_symmetric(Operation& op, const BinaryParams& p) {
  if (!has_type(Type::kInt16) || op.inputs[1].type != Type::kInt16) return {};
  if (p.first_zero_point == 0 && p.second_zero_point == 0) return {};
  return op.fail(Code::kUnsupported, "int16 inputs must have the zero point 0");
}

// TFLM works some of these out in floats, and others in doubles.
void set_multipliers(BinaryOp kind, const Scales& s, int32_t bytes, BinaryParams* p) {
  // Terms go to a common scale of twice the larger one, with headroom below it.
  const float larger = max(s.a, s.b);
  const int32_t exponent = 1 - headroom_of(kind, bytes);
  if (kind == BinaryOp::kMultiply) {
    p->result = within_32_bits(multiplier_of(s.a, s.b, s.output));
  } else if (has_operator(Builtin::kDiv) && kind == BinaryOp::kDivide) {
    p->result = float_multiplier(s.a / (Exact(s.b) * s.output));
  } else if (has_operator(Builtin::kSub) && kind == BinaryOp::kSubtract) {
    p->first = float_multiplier(Exact(s.a) / larger, -1);
    p->second = float_multiplier(Exact(s.b) / larger, -1);
    p->result = float_multiplier(Exact(larger) / s.output, exponent);
  } else {
    const bool squares = kind == BinaryOp::kSquaredDifference;
    p->first = within_32_bits(multiplier_of(s.a, 1, larger, -1));
    p->second = within_32_bits(multiplier_of(s.b, 1, larger, -1));
    p->result = within_32_bits(
        multiplier_of(larger, squares ? larger : 1, s.output, squares ? 2 * exponent : exponent));
  }
}

}  // namespace

Status arithmetic(Operation& op, BinaryOp kind) {
  enum : int32_t { kActivation };
  const Type type = op.inputs[0].type;
  TARN_TRY(check_pair(op, type));
  Activation activation = Activation::kNone;
  if (kind <= BinaryOp::kDivide) TARN_TRY(op.read_activation(kActivation, &activation));
  Scales scales;
  BinaryParams p;
  TARN_TRY(read_scales(op, activation, &scales, &p));
  if (kind == BinaryOp::kMultiply || kind == BinaryOp::kSquaredDifference) {
    TARN_TRY(require_symmetric(op, p));
  }
  if (is_quantized(type)) set_multipliers(kind, scales, size_of(type), &p);
  return emit_output(op, kind, p);
}

Status extreme(Operation& op, BinaryOp kind) {
  if (op.inputs[0].type == Type::kBool) return refuse_type(op, Type::kBool);
  TARN_TRY(check_pair(op, op.inputs[0].type));
  TARN_TRY(match_output_quantization(op, &op.inputs[0]));
  TARN_TRY(match_output_quantization(op, &op.inputs[1]));
  return emit_output(op, kind, {});
}

// The powers that Lp pools and generalised means mostly have are products or roots, which have
// tuned micro-kernels.
Status power(Operation& op) {
  const Tensor& base = op.inputs[0];
  const Tensor& exponent = op.inputs[1];
  TARN_TRY(check_pair(op, base.type));
  const bool is_known =
      base.type == Type::kFloat32 && exponent.values != nullptr && exponent.shape.count() == 1;
  const float y =
      is_known && !is_nan(load<float>(exponent.values)) ? load<float>(exponent.values) : 0;
  if (y == 0.5F) {
    op.inputs[0].shape = op.output.shape;
    return function(op, UnaryOp::kSqrt);
  }
  if (y != 2 && y != 3) return emit_output(op, BinaryOp::kPower, {});
  BinaryParams p;
  p.limits = clamp_range_of(base.type);
  Tensor factor = base;
  if (y == 3) {
    TARN_TRY(emit_pair(op, BinaryOp::kMultiply, base, base, base.shape, p));
    TARN_TRY(op.finish_step(&factor));
  }
  return emit_pair(op, BinaryOp::kMultiply, factor, base, op.output.shape, p);
}

Status prelu(Operation& op) {
  const Tensor& input = op.inputs[0];
  const Tensor& alpha = op.inputs[1];
  TARN_TRY(op.require_output_type(input.type));
  Shape shape;
  TARN_TRY(common_shape(op, input.shape, alpha.shape, &shape));
  if (shape.count() != input.shape.count() ||
      Broadcast(input.shape, alpha.shape, shape).repeats[0]) {
    return op.fail(Code::kInvalidModel, "alpha % is larger than the input %", alpha.shape,
                   input.shape);
  }
  TARN_TRY(op.set_output_shape(shape));
  Scales s;
  BinaryParams p;
  TARN_TRY(read_scales(op, Activation::kNone, &s, &p));
  TARN_TRY(require_symmetric(op, p));
  p.first = within_32_bits(multiplier_of(s.a, 1, s.output));
  p.result = within_32_bits(multiplier_of(s.a, s.b, s.output));
  return emit_output(op, BinaryOp::kPrelu, p);
}

// A chain of sums. For int8, all but the last keep exact sums in int16, so that it rounds once.
Status add_n(Operation& op) {
  constexpr int32_t kMaxInt8Inputs = 255;
  Tensor& sum = op.inputs[0];
  op.unpack(&sum);
  const Type type = sum.type;
  const Quantization shared = sum.quantization();
  const bool quantized = type == Type::kInt8;
  if (is_quantized(type) && !quantized) return refuse_type(op, type);
  if (quantized && op.input_count > kMaxInt8Inputs) {
    return op.fail(Code::kUnsupported, "it has % int8 inputs, and the limit is %", op.input_count,
                   kMaxInt8Inputs);
  }
  TARN_TRY(op.require_output_type(type));
  TARN_TRY(op.set_output_shape(sum.shape));
  Scales scales;
  BinaryParams p;
  TARN_TRY(read_scales(op, Activation::kNone, &scales, &p));
  if (quantized) set_multipliers(BinaryOp::kAdd, scales, 1, &p);
  // TFLM takes the zero point off once more than there are terms.
  p.first_zero_point = static_cast<int16_t>(p.first_zero_point * op.input_count);

  for (int32_t i = 1;; ++i) {
    Tensor term;
    TARN_TRY(op.read_input(i, &term));
    const Quantization own = term.quantization();
    if (term.type != type || term.shape != sum.shape ||
        (quantized && (own.scale != shared.scale || own.zero_point != shared.zero_point))) {
      return op.fail(Code::kInvalidModel,
                     "input % differs from the first in its type, shape or quantisation", i);
    }
    const bool last = i == op.input_count - 1;
    const BinaryOp kind = quantized && !last ? BinaryOp::kTotal : BinaryOp::kAdd;
    TARN_TRY(emit_pair(op, kind, sum, term, sum.shape, p));
    if (last) return {};
    if (quantized) sum.type = Type::kInt16;
    TARN_TRY(op.finish_step(&sum));
  }
}

Status compare(Operation& op, int32_t outcomes) {
  const Type type = op.inputs[0].type;
  TARN_TRY(check_pair(op, Type::kBool));
  BinaryParams p;
  if (type == Type::kBool) {
    if (((outcomes & kLess) == 0) != ((outcomes & kGreater) == 0)) return refuse_type(op, type);
    p.truth = outcomes == kEqual ? 0b101 : 0b010;
    return emit_output(op, BinaryOp::kLogical, p);
  }
  p.truth = static_cast<uint8_t>(outcomes);
  if (is_quantized(type)) {
    Quantization a;
    Quantization b;
    TARN_TRY(op.read_quantization(op.inputs[0], false, &a));
    TARN_TRY(op.read_quantization(op.inputs[1], false, &b));
    p.first_zero_point = static_cast<int16_t>(a.zero_point);
    p.second_zero_point = static_cast<int16_t>(b.zero_point);
    // TFLM compares int8 in steps of 1/256, and needs scales below 1. Otherwise the steps are as
    // fine as 32 bits allow.
    const float larger = max(a.scale, b.scale);
    const bool coarse = type == Type::kInt8 && larger < 1;
    const int32_t exponent = coarse || type == Type::kInt16 ? 0 : 14;
    p.first = within_32_bits(multiplier_of(a.scale, 1, coarse ? 1 : larger, exponent));
    p.second = within_32_bits(multiplier_of(b.scale, 1, coarse ? 1 : larger, exponent));
  }
  return emit_output(op, BinaryOp::kCompare, p);
}

Status logical(Operation& op, int32_t needed) {
  if (op.inputs[0].type != Type::kBool) return refuse_type(op, op.inputs[0].type);
  TARN_TRY(check_pair(op, Type::kBool));
  BinaryParams p;
  p.truth = static_cast<uint8_t>(0b111 << needed);
  return emit_output(op, BinaryOp::kLogical, p);
}

Status select(Operation& op, bool broadcasts) {
  Tensor& condition = op.inputs[0];
  Tensor& x = op.inputs[1];
  Tensor& y = op.inputs[2];
  if (condition.type != Type::kBool) {
    return op.fail(Code::kInvalidModel, "the condition must be bool, not %", condition.type);
  }
  if (x.type != y.type) return refuse_types(op, x, y);
  TARN_TRY(op.require_output_type(x.type));
  Shape& chosen = condition.shape;
  if (!broadcasts && (chosen.count() != 1 || x.shape.count() != 1 || y.shape.count() != 1)) {
    // A vector chooses along the first axis.
    const bool by_rows = chosen.rank == 1 && x.shape.rank > 1 && chosen[0] == x.shape[0];
    if (x.shape != y.shape || (chosen != x.shape && chosen.rank != 0 && !by_rows)) {
      return op.fail(Code::kInvalidModel, "a condition % can't choose between % and %", chosen,
                     x.shape, y.shape);
    }
    while (chosen.rank < x.shape.rank) chosen.dims[chosen.rank++] = 1;
  }
  if (!has_type(x.type)) return kNoMicroKernel;
  TARN_TRY(match_output_quantization(op, &x));
  TARN_TRY(match_output_quantization(op, &y));
  Shape sides;
  Shape shape;
  TARN_TRY(common_shape(op, x.shape, y.shape, &sides));
  TARN_TRY(common_shape(op, sides, chosen, &shape));
  // Of single elements, any ranks may be mixed.
  TARN_TRY(op.set_output_shape(shape.count() == 1 && op.output.shape.count() == 1 ? op.output.shape
                                                                                  : shape));
  op.emit<SelectParams>(kSelectKernel, condition, x) = {Broadcast(chosen, x.shape, y.shape, shape)};
  op.set_third_input(y);
  op.chooser.use_generic_code();
  op.chooser.set_method("elementwise");
  return {};
}

}  // namespace tarn::ops

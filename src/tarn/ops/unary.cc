// QUANTIZE, DEQUANTIZE, LEAKY_RELU and SOFTMAX.
#include "tarn/kernels/unary.h"

#include "tarn/kernels/limits.h"
#include "tarn/kernels/softmax.h"
#include "tarn/ops/list.h"
#include "tarn/ops/unary.h"

namespace tarn::ops {
namespace {

struct Ends {
  Quantization input;
  Quantization output;
};

Status read_ends(Operation& op, Ends* ends) {
  TARN_TRY(op.set_output_shape(op.inputs[0].shape));
  TARN_TRY(op.read_quantization(op.inputs[0], true, &ends->input));
  return op.read_quantization(op.output, true, &ends->output);
}

Status refuse_types(Operation& op) {
  return op.fail(Code::kUnsupported, "the type % to % is not supported", op.inputs[0].type,
                 op.output.type);
}

Status emit_map(Operation& op, const Tensor& input, const Tensor& result, MapOp kind,
                const Ends& ends, const MapParams& params) {
  auto& p = op.emit<UnaryParams>(kUnaryKernel, input, input);
  p.extent = extent_of(input.shape);
  p.map = params;
  p.map.offset = ends.input.zero_point;
  p.map.zero_point = ends.output.zero_point;
  p.map.limits = limits_of(result.type);
  p.loop =
      op.chooser.choose(&Backend::map, MapKind{kind, lane_of(input.type), lane_of(result.type)});
  op.chooser.set_method("elementwise");
  return p.loop == nullptr ? refuse_types(op) : Status{};
}

// For a ratio that was already rounded to a float, and may have any sign or size.
Multiplier signed_multiplier(float ratio) {
  constexpr float kSaturating = 1e9F;
  if (ratio == 0) return {};
  const Multiplier m = within_32_bits(multiplier_of(min(max(ratio, -ratio), kSaturating), 1, 1));
  return {ratio < 0 ? -m.value : m.value, m.shift};
}

}  // namespace

Status emit_requantize(Operation& op, const Tensor& input, const Tensor& result) {
  const Ends ends{input.quantization(), result.quantization()};
  MapParams params;
  params.multiplier = multiplier_of(ends.input.scale, 1, ends.output.scale);
  return emit_map(op, input, result, MapOp::kRequantize, ends, params);
}

Status quantize(Operation& op) {
  const Type from = op.inputs[0].type;
  if ((from != Type::kFloat32 && !is_quantized(from)) || !is_quantized(op.output.type)) {
    return refuse_types(op);
  }
  Ends ends;
  TARN_TRY(read_ends(op, &ends));
  MapParams params;
  params.factor = ends.output.scale;
  params.multiplier = multiplier_of(ends.input.scale, 1, ends.output.scale);
  return emit_map(op, op.inputs[0], op.output,
                  from == Type::kFloat32 ? MapOp::kQuantize : MapOp::kRequantize, ends, params);
}

Status dequantize(Operation& op) {
  if (op.inputs[0].packing == Packing::kFloat16) {
    op.chooser.set_method("widened where it is used");
    TARN_TRY(op.require_output_type(Type::kFloat32));
    return op.set_output_shape(op.inputs[0].shape);
  }
  op.unpack(&op.inputs[0]);
  if (!is_quantized(op.inputs[0].type)) return refuse_types(op);
  Ends ends;
  TARN_TRY(read_ends(op, &ends));
  MapParams params;
  params.factor = ends.input.scale;
  return emit_map(op, op.inputs[0], op.output, MapOp::kDequantize, ends, params);
}

Status leaky_relu(Operation& op) {
  enum : int32_t { kAlpha };
  TARN_TRY(op.require_output_type(op.inputs[0].type));
  Ends ends;
  TARN_TRY(read_ends(op, &ends));
  const auto alpha = op.options.scalar<float>(kAlpha);
  if (!__builtin_isfinite(alpha)) return op.fail(Code::kInvalidModel, "alpha must be finite");
  MapParams params;
  params.factor = alpha;
  params.multiplier = signed_multiplier(ends.input.scale / ends.output.scale);
  params.below_zero = signed_multiplier(ends.input.scale * alpha / ends.output.scale);
  return emit_map(op, op.inputs[0], op.output, MapOp::kLeaky, ends, params);
}

Status softmax(Operation& op) {
  enum : int32_t { kBeta };
  const Type from = op.inputs[0].type;
  const Type to = op.output.type;
  const bool quantized = from == Type::kInt8 && (to == Type::kInt8 || to == Type::kInt16);
  if (!quantized && (from != Type::kFloat32 || to != Type::kFloat32)) return refuse_types(op);
  if (!has_type(from)) return kNoLoop;
  Ends ends;
  TARN_TRY(read_ends(op, &ends));
  if (quantized) {
    const Limits range = limits_of(to);
    const int32_t steps = range.high - range.low + 1;
    const float whole = ends.output.scale * static_cast<float>(steps);
    if (ends.output.zero_point != range.low || whole < 0.999F || whole > 1.001F) {
      return op.fail(Code::kUnsupported, "the output must have the scale 1/% and the zero point %",
                     steps, range.low);
    }
  }
  const auto beta = op.options.scalar<float>(kBeta);
  if (beta != 0 && !is_valid_scale(beta)) {
    return op.fail(Code::kInvalidModel, "beta must be finite and not negative");
  }
  op.emit<SoftmaxParams>(kSoftmaxKernel) = {extent_of(op.output.shape), beta, ends.input.scale};
  op.chooser.use_generic_code();
  op.chooser.set_method(quantized ? "fixed point" : "float");
  return {};
}

}  // namespace tarn::ops

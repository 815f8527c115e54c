#include "tarn/compiler/operators/unary.h"

#include "tarn/base/exact_float.h"
#include "tarn/kernels/core/axis.h"
#include "tarn/kernels/core/clamp_range.h"
#include "tarn/kernels/elementwise/channel_scales.h"
#include "tarn/kernels/elementwise/unary.h"

namespace tarn::ops {
namespace {

// For a step from `input` to the type `to`.
UnaryParams params_for(const Operation& op, const Tensor& input, Type to, const Ends& ends) {
  UnaryParams p;
  p.extent = op.extent_of(input.shape);
  p.map.offset = ends.input.zero_point;
  p.map.factor = ends.input.scale;
  p.map.zero_point = ends.output.zero_point;
  p.map.divisor = ends.output.scale;
  p.map.limits = clamp_range_of(to);
  return p;
}

const void* select_map(const Operation& op, Chooser& chooser, MapOp kind) {
  return chooser.choose(&Backend::map,
                        MapKind{kind, lane_of(op.inputs[0].type), lane_of(op.output.type)});
}

const void* select_map(const Operation& op, Chooser& chooser, UnaryOp kind) {
  return chooser.choose(&Backend::unary,
                        UnaryKind{kind, lane_of(op.inputs[0].type), lane_of(op.output.type)});
}

// `kind` is a MapOp or a UnaryOp.
template <class Kind>
Status emit_map(Operation& op, Kind kind, const UnaryParams& params) {
  const void* const map = select_map(op, op.chooser, kind);
  op.emit<UnaryParams>(kUnaryKernel) = params;
  op.set_micro_kernels(map);
  op.chooser.set_method("elementwise");
  return map == nullptr ? refuse_conversion(op) : Status{};
}

// The same, through a table if the elements are int8 and it `pays`.
template <class Kind>
Status emit_map_or_table(Operation& op, Kind kind, const UnaryParams& params, bool pays) {
  const bool wants_table = pays && has_type(Type::kInt8) && op.output.type == Type::kInt8;
  const UnaryKind of_bytes{UnaryOp::kLookUp, Lane::kI8, Lane::kI8};
  const UnaryLoops* const look_up =
      wants_table ? op.chooser.choose(&Backend::unary, of_bytes) : nullptr;
  if (look_up == nullptr) return emit_map(op, kind, params);

  // A host fills the table, and can't run a device's micro-kernels. The bytes are the same.
  const bool on_host = TARN_GENERAL_KERNELS && op.is_ahead_of_time();
  Chooser for_table = on_host ? Chooser(portable_backend()) : op.chooser;
  const void* const map = select_map(op, for_table, kind);
  op.emit<UnaryParams>(kLookUpKernel) = params;
  op.set_micro_kernels(look_up);
  op.set_table_filler(kLookUpTable, map);
  op.chooser.set_method("table");
  return map == nullptr ? refuse_conversion(op) : Status{};
}

// Hosts rescale a vector faster than they look it up.
bool table_beats_rescaling(const Operation& op) {
  return !op.budget.wants_small_code() && !op.budget.roomy &&
         op.output.shape.count() > kTableEntries;
}

bool same_quantization(Quantization a, Quantization b) {
  return a.scale == b.scale && a.zero_point == b.zero_point;
}

Status dequantize_channels(Operation& op) {
  const Tensor& input = op.inputs[0];
  const int32_t axis = input.quantized_dimension;
  const int32_t scales = input.scales.size;
  if (input.type != Type::kInt8) {
    return op.fail(Code::kUnsupported, "only int8 may have a scale for each channel");
  }
  if (axis < 0 || axis >= input.shape.rank || input.shape[axis] != scales ||
      (input.zero_points.size > 1 && input.zero_points.size != scales)) {
    return op.fail(Code::kInvalidModel, "% scales and % zero points don't fit axis % of %", scales,
                   input.zero_points.size, axis, input.shape);
  }
  TARN_TRY(op.set_output_shape(input.shape));
  op.emit<ChannelScalesParams>(kChannelScalesKernel) = {
      extent_around(input.shape, axis), op.keep_constant(input.scales.data, scales * kBytes<float>),
      input.zero_points.size > 1
          ? op.keep_constant(input.zero_points.data, scales * kBytes<int64_t>)
          : -1,
      input.quantization().zero_point};
  op.chooser.use_generic_code();
  op.chooser.set_method("by channel");
  return {};
}

}  // namespace

Status read_ends(Operation& op, Ends* ends) {
  TARN_TRY(op.set_output_shape(op.inputs[0].shape));
  TARN_TRY(op.read_quantization(op.inputs[0], true, &ends->input));
  return op.read_quantization(op.output, true, &ends->output);
}

Status require_output_quantization(Operation& op, int32_t steps_per_unit, int32_t zero_point) {
  const Quantization output = op.output.quantization();
  const float unit = Exact(output.scale) * steps_per_unit;
  if (output.zero_point == zero_point && unit >= 0.999F && unit <= 1.001F) return {};
  return op.fail(Code::kUnsupported, "the output must have the scale 1/% and the zero point %",
                 steps_per_unit, op.uint8_layers != nullptr ? zero_point - INT8_MIN : zero_point);
}

Status refuse_type(Operation& op, Type type) {
  if (!has_type(type) || !TARN_GENERAL_KERNELS) return kNoMicroKernel;
  return op.fail(Code::kUnsupported, "the type % is not supported", type);
}

Status refuse_conversion(Operation& op) {
  const Type from = op.inputs[0].type;
  if (from == op.output.type || !has_type(from)) return refuse_type(op, from);
  return op.fail(Code::kUnsupported, "the type % to % is not supported", from, op.output.type);
}

Multiplier float_multiplier(float ratio, int32_t exponent) {
  constexpr float kSaturating = 1e30F;
  if (ratio == 0) return {};
  const float magnitude = min(max(ratio, -ratio), kSaturating);
  const Multiplier m = within_32_bits(multiplier_of(magnitude, 1, 1, exponent));
  return {ratio < 0 ? -m.value : m.value, m.shift};
}

Status emit_requantize(Operation& op, const Tensor& input, const Tensor& result) {
  const Ends ends{input.quantization(), result.quantization()};
  auto& p = op.emit<UnaryParams>(kUnaryKernel, input, input) =
      params_for(op, input, result.type, ends);
  p.map.multiplier = multiplier_of(ends.input.scale, 1, ends.output.scale);
  const MapLoop* const map = op.chooser.choose(
      &Backend::map, MapKind{MapOp::kRequantize, lane_of(input.type), lane_of(result.type)});
  if (map == nullptr) return kNoMicroKernel;
  op.set_micro_kernels(map);
  op.chooser.set_method("elementwise");
  return {};
}

Status match_output_quantization(Operation& op, Tensor* input) {
  if (!is_quantized(input->type) || input->scales.size == 0 || op.output.scales.size == 0)
    return {};
  Ends ends;
  TARN_TRY(op.read_quantization(*input, true, &ends.input));
  TARN_TRY(op.read_quantization(op.output, true, &ends.output));
  if (same_quantization(ends.input, ends.output)) return {};
  TARN_TRY(emit_requantize(op, *input, op.output));
  return op.finish_step(input);
}

Status function(Operation& op, UnaryOp kind) {
  const Tensor& input = op.inputs[0];
  TARN_TRY(op.require_output_type(input.type));
  Ends ends;
  // ABS is the one that plain int8 and int16 have.
  const bool plain = kind == UnaryOp::kAbs && input.scales.size == 0 && op.output.scales.size == 0;
  TARN_TRY(plain ? op.set_output_shape(input.shape) : read_ends(op, &ends));
  UnaryParams p = params_for(op, input, input.type, ends);
  if (input.type == Type::kInt8 || input.type == Type::kInt16) {
    if (kind == UnaryOp::kLogistic && input.type == Type::kInt8) {
      TARN_TRY(require_output_quantization(op, 256, INT8_MIN));
    } else if (kind == UnaryOp::kLogistic || kind == UnaryOp::kTanh) {
      TARN_TRY(require_output_quantization(op, p.map.limits.high + 1, 0));
    }
    if (has_operator(Builtin::kAbs)) {
      p.map.multiplier = float_multiplier(Exact(ends.input.scale) / ends.output.scale);
    }
    p.takes_root = kind == UnaryOp::kSqrt || kind == UnaryOp::kRsqrt;
  }
  // Plans that save memory fill the table again for each inference.
  const bool pays =
      op.budget.pack_weights || op.is_ahead_of_time() || input.shape.count() > kTableEntries;
  return emit_map_or_table(op, kind, p, pays);
}

Status gelu(Operation& op) {
  enum : int32_t { kApproximate };
  const bool approximate = op.options.scalar<uint8_t>(kApproximate) != 0;
  return function(op, approximate ? UnaryOp::kGeluByTanh : UnaryOp::kGelu);
}

namespace {

// To the first activation's low end, and the second's high one.
Status emit_clamp(Operation& op, Activation low, Activation high) {
  const Type type = op.inputs[0].type;
  if (type != Type::kFloat32 && type != Type::kInt8 && type != Type::kInt16) {
    return refuse_type(op, type);
  }
  TARN_TRY(op.require_output_type(type));
  Ends ends;
  TARN_TRY(read_ends(op, &ends));
  UnaryParams p = params_for(op, op.inputs[0], type, ends);
  p.map.limits = {clamp_range_of(type, ends.output, low).low,
                  clamp_range_of(type, ends.output, high).high};
  if (same_quantization(ends.input, ends.output)) return emit_map(op, UnaryOp::kClamp, p);
  p.map.multiplier = float_multiplier(Exact(ends.input.scale) / ends.output.scale);
  return emit_map_or_table(op, MapOp::kRequantize, p, table_beats_rescaling(op));
}

}  // namespace

Status rectify(Operation& op, Activation activation) {
  return emit_clamp(op, activation, activation);
}

Status rectify_to_1(Operation& op) {
  return emit_clamp(op, Activation::kRelu, Activation::kReluMinus1To1);
}

Status leaky_relu(Operation& op) {
  enum : int32_t { kAlpha };
  TARN_TRY(op.require_output_type(op.inputs[0].type));
  Ends ends;
  TARN_TRY(read_ends(op, &ends));
  const auto alpha = op.options.scalar<float>(kAlpha);
  if (!is_finite(alpha)) return op.fail(Code::kInvalidModel, "alpha must be finite");
  UnaryParams p = params_for(op, op.inputs[0], op.output.type, ends);
  p.map.factor = alpha;
  p.map.multiplier = float_multiplier(Exact(ends.input.scale) / ends.output.scale);
  p.map.below_zero = float_multiplier(Exact(ends.input.scale) * alpha / ends.output.scale);
  return emit_map_or_table(op, MapOp::kLeaky, p, table_beats_rescaling(op));
}

Status logical_not(Operation& op) {
  if (op.inputs[0].type != Type::kBool) return refuse_type(op, op.inputs[0].type);
  return function(op, UnaryOp::kIsZero);
}

Status quantize(Operation& op) {
  const Tensor& input = op.inputs[0];
  const Type to = op.output.type;
  const bool wide = has_type(Type::kInt32) && (input.type == Type::kInt32 || to == Type::kInt32);
  if (!wide && ((input.type != Type::kFloat32 && !is_quantized(input.type)) || !is_quantized(to))) {
    return refuse_conversion(op);
  }
  Ends ends;
  TARN_TRY(read_ends(op, &ends));
  UnaryParams p = params_for(op, input, to, ends);
  if (input.type == Type::kFloat32) {
    p.map.factor = ends.output.scale;
    return emit_map(op, MapOp::kQuantize, p);
  }
  p.map.multiplier = multiplier_of(ends.input.scale, 1, ends.output.scale);
  if (wide) {
    const Tensor& words = to == Type::kInt32 ? op.output : input;
    if (words.scales.size == 0) {
      return op.fail(Code::kInvalidModel, "'%' is int32, but has no quantisation scale",
                     words.name);
    }
    return emit_map(op, UnaryOp::kRequantize, p);
  }
  // The ends of a uint8 model only move the zero point by 128.
  const int32_t moved = p.map.limits.low - clamp_range_of(input.type).low;
  const bool flips =
      has_type(Type::kUint8) && (moved == 128 || moved == -128) &&
      same_quantization({ends.input.scale, ends.input.zero_point + moved}, ends.output);
  if (TARN_GENERAL_KERNELS && flips && !op.budget.roomy) {
    return emit_map(op, UnaryOp::kFlipSign, p);
  }
  return emit_map(op, MapOp::kRequantize, p);
}

Status dequantize(Operation& op) {
  Tensor& input = op.inputs[0];
  // DENSIFY may have widened it already.
  if (input.packing == Packing::kFloat16 ||
      (has_operator(Builtin::kDensify) && input.was_float16)) {
    op.chooser.set_method("widened where it is used");
    TARN_TRY(op.require_output_type(Type::kFloat32));
    return op.set_output_shape(input.shape);
  }
  op.unpack(&input);
  if (!is_quantized(input.type) || op.output.type != Type::kFloat32) return refuse_conversion(op);
  if (TARN_GENERAL_KERNELS && input.scales.size > 1) return dequantize_channels(op);
  Ends ends;
  TARN_TRY(read_ends(op, &ends));
  return emit_map(op, MapOp::kDequantize, params_for(op, input, op.output.type, ends));
}

// It takes stored values as they are, whatever their quantisation.
Status cast(Operation& op) {
  const Tensor& input = op.inputs[0];
  TARN_TRY(op.set_output_shape(input.shape));
  const auto is_word = [](Type type) { return type == Type::kInt32 || type == Type::kUint32; };
  if (input.type == op.output.type || (is_word(input.type) && is_word(op.output.type))) {
    op.chooser.set_method("no copy");
    return {};
  }
  const bool logical = input.type == Type::kBool || op.output.type == Type::kBool;
  return emit_map(op, logical ? UnaryOp::kIsNonZero : UnaryOp::kCast,
                  params_for(op, input, op.output.type, {}));
}

}  // namespace tarn::ops

#include "tarn/kernels/pooling/reducer.h"

#include "tarn/kernels/core/clamp_range.h"

namespace tarn {
namespace {

// A build without these leaves out their planning too.
constexpr bool kHasSquares = kNeeded<>.has(FoldOp::kSquares);
constexpr bool kHasProducts = kNeeded<>.has(FoldOp::kProduct);

// The narrowest accumulator in which neither the sum, nor the sum less its zero points, overflows.
Lane sum_lane(const ReducerSpec& spec, int32_t reduction_extent) {
  const Lane element = lane_of(spec.type);
  if (!kOnlyDirectPools && size_of(element) == 1 && reduction_extent <= max_sum_in_16_bits(element))
    return Lane::kI16;
  const int32_t zero_point = spec.input.zero_point;
  const int32_t largest =
      size_of(element) == 1 ? 256 : 32768 + (zero_point < 0 ? -zero_point : zero_point);
  // The 1 leaves room for an average's rounding.
  return int64_t{largest + 1} * reduction_extent <= INT32_MAX ? Lane::kI32 : Lane::kI64;
}

Lane squares_lane(Type type, int32_t reduction_extent) {
  return size_of(type) == 1 && reduction_extent <= INT32_MAX / (255 * 255) ? Lane::kI32
                                                                           : Lane::kI64;
}

// Whether passing stored values through unchanged would be wrong by half a step or more.
bool needs_rescaling(const ReducerSpec& spec) {
  if (spec.input.zero_point != spec.output.zero_point) return true;
  const ClampRange range = clamp_range_of(spec.type);
  const auto farthest = static_cast<float>(
      max(range.high - spec.input.zero_point, spec.input.zero_point - range.low));
  const ExactFloat difference = Exact(spec.input.scale) - spec.output.scale;
  return max(difference, -difference) * (2 * farthest) >= spec.output.scale;
}

FoldOp reduction_op(ReducerKind kind) {
  switch (kind) {
    case ReducerKind::kMax:
    case ReducerKind::kAny:
      return FoldOp::kMax;
    case ReducerKind::kMin:
    case ReducerKind::kAll:
      return FoldOp::kMin;
    case ReducerKind::kProduct:
      return FoldOp::kProduct;
    case ReducerKind::kRootMeanSquare:
      return FoldOp::kSquares;
    default:
      return FoldOp::kSum;
  }
}

Status check(const ReducerSpec& spec) {
  if (spec.type > Type::kBool)
    return {Code::kInvalidArgument, "the element type is unknown, or is uint32 or uint64"};
  if (spec.activation > Activation::kRelu6) {
    return {Code::kInvalidArgument, "the activation is unknown"};
  }
  const bool logical = spec.kind == ReducerKind::kAll || spec.kind == ReducerKind::kAny;
  if (logical != (spec.type == Type::kBool)) {
    return {Code::kInvalidArgument, logical ? "the element type must be bool"
                                            : "the element type must be a number, not bool"};
  }
  TARN_TRY(check_quantization(spec.type, spec.input));
  return check_quantization(spec.type, spec.output);
}

// Each of the next three sets the accumulator's type and the finishing operation, and returns
// whether there is anything to finish.

bool plan_float(const ReducerSpec& spec, bool long_sum, Reducer& s) {
  if (long_sum && (s.kind.op == FoldOp::kSum || s.kind.op == FoldOp::kSquares))
    s.kind.total = Lane::kF64;
  s.finish_op = s.kind.op == FoldOp::kSquares ? MapOp::kRoot : MapOp::kScale;
  return s.is_mean || s.kind.total == Lane::kF64 || spec.activation != Activation::kNone;
}

bool plan_plain_integer(const ReducerSpec& spec, Reducer& s) {
  if (spec.type == Type::kBool) return true;  // Clamping makes any true byte 1.
  if (!s.is_mean) return false;
  s.kind.total = spec.type == Type::kInt32 ? Lane::kI64 : Lane::kI128;
  s.finish_op = MapOp::kTruncate;
  return true;
}

bool plan_quantized(const ReducerSpec& spec, int32_t reduction_extent, Reducer& s) {
  s.ratio = multiplier_of(spec.input.scale, 1, spec.output.scale);
  s.finish_op = MapOp::kRequantize;
  switch (s.kind.op) {
    case FoldOp::kSum:
      s.kind.total = sum_lane(spec, reduction_extent);
      if (spec.kind == ReducerKind::kAverage && !needs_rescaling(spec)) {
        s.finish_op = MapOp::kDivide;
      }
      return true;
    case FoldOp::kSquares:
      if (!kHasSquares) return false;
      s.kind.total = squares_lane(spec.type, reduction_extent);
      s.finish_op = MapOp::kRoot;
      return true;
    case FoldOp::kProduct:
      if (!kHasProducts) return false;
      s.kind.total = Lane::kScaled;
      s.finish_op = MapOp::kProduct;
      return true;
    default:
      s.offset_once = true;
      // The extreme of nothing is the end of the type's range, whatever the scales.
      if (reduction_extent > 0 && needs_rescaling(spec)) return true;
      s.finish_op = MapOp::kClamp;
      const ClampRange range = clamp_range_of(spec.type);
      return s.limits.low != range.low || s.limits.high != range.high;
  }
}

}  // namespace

Status Reducer::prepare(const ReducerSpec& spec, int32_t max_reduction_extent, bool long_sum,
                        Chooser& chooser, ReducerMicroKernels* micro_kernels) {
  TARN_TRY(check(spec));
  if (!has_type(spec.type)) return kNoMicroKernel;
  const Lane element = lane_of(spec.type);
  kind = {reduction_op(spec.kind), element, element};
  if ((!kHasSquares && kind.op == FoldOp::kSquares) ||
      (!kHasProducts && kind.op == FoldOp::kProduct)) {
    return kNoMicroKernel;
  }
  is_mean = spec.kind == ReducerKind::kMean || spec.kind >= ReducerKind::kAverage;
  limits = clamp_range_of(spec.type);

  if (is_quantized(spec.type)) {
    input = spec.input;
    output = spec.output;
    limits = clamp_range_of(spec.type, output, spec.activation);
    finishes = plan_quantized(spec, max_reduction_extent, *this);
  } else if (has_type(Type::kFloat32) && spec.type == Type::kFloat32) {
    limits = clamp_range_of(spec.type, {}, spec.activation);
    finishes = plan_float(spec, long_sum, *this);
  } else if (has_type(Type::kInt32) || has_type(Type::kInt64) || has_type(Type::kBool)) {
    finishes = plan_plain_integer(spec, *this);
  }

  ReducerMicroKernels& k = *micro_kernels = {chooser.choose(&Backend::fold, kind), nullptr};
  if (finishes) k.finish = chooser.choose(&Backend::map, MapKind{finish_op, kind.total, element});
  return k.reduce == nullptr || (finishes && k.finish == nullptr) ? kNoMicroKernel : Status{};
}

MapParams Reducer::finish_params(int32_t reduction_extent) const {
  // A mean of nothing is 0: its sum is, and it is divided by 1.
  const int32_t count = is_mean ? max(reduction_extent, int32_t{1}) : reduction_extent;
  MapParams params;
  params.count = count;
  params.zero_point = output.zero_point;
  params.limits = limits;
  switch (finish_op) {
    case MapOp::kRequantize:
      params.offset = int64_t{input.zero_point} * (offset_once ? 1 : reduction_extent);
      params.multiplier = is_mean ? divided_by(ratio, count) : ratio;
      break;
    case MapOp::kScale:
      if (!has_type(Type::kFloat32)) break;
      params.factor = is_mean ? 1.0F / static_cast<float>(count) : 1.0F;
      break;
    case MapOp::kRoot:
      if (!kHasSquares) break;
      // Finite, so that 0 stays 0.
      params.factor = min<float>(Exact(input.scale) / output.scale, 1e20F);
      break;
    case MapOp::kProduct:
      if (!kHasProducts) break;
      params.factor = input.scale;
      params.divisor = output.scale;
      break;
    default:
      break;
  }
  return params;
}

}  // namespace tarn

// The arithmetic that pools and reductions share: which operation, how wide an accumulator, and
// how an accumulator becomes a result.
#pragma once

#include "tarn/backends/backend_table.h"
#include "tarn/kernels/core/blocks.h"

namespace tarn {

enum class ReducerKind : uint8_t {
  kMean,
  kSum,
  kMax,
  kMin,
  kProduct,
  kAll,
  kAny,
  kAverage,  // A pool's mean, which rounds differently.
  kRootMeanSquare,
};

struct ReducerSpec {
  ReducerKind kind;
  Type type;
  Quantization input;
  Quantization output;
  Activation activation = Activation::kNone;
};

struct ReducerMicroKernels {
  const FoldLoops* reduce = nullptr;  // From elements to accumulators.
  const MapLoop* finish = nullptr;    // From accumulators to results. Null where they are the same.
};

struct Reducer {
  FoldKind kind = {};
  MapOp finish_op = MapOp::kClamp;
  bool finishes = false;     // There is a `finish` micro-kernel.
  bool is_mean = false;      // The result is divided by the reduction extent.
  bool offset_once = false;  // The accumulator holds one zero point, not one for each element.
  uint8_t unused = 0;
  Quantization input;
  Quantization output;
  Multiplier ratio;  // Of the two scales.
  ClampRange limits;

  // A `long_sum` of floats is accumulated as a double.
  Status prepare(const ReducerSpec& spec, int32_t max_reduction_extent, bool long_sum,
                 Chooser& chooser, ReducerMicroKernels* micro_kernels);

  int32_t element_bytes() const { return size_of(kind.element); }
  int32_t accumulator_bytes() const { return size_of(kind.total); }

  // Only workers ask, since their results must be those of one core.
  TARN_INLINE bool rounds() const {
    return TARN_WORKERS && kind.element == Lane::kF32 && kind.op != FoldOp::kMax &&
           kind.op != FoldOp::kMin;
  }

  // If not, accumulators can wait in the output, and are finished there.
  bool has_wider_accumulators() const { return kind.total != kind.element; }

  // Whether Fold::factor can stand in for finishing.
  bool finishes_by_factor() const {
    return has_type(Type::kFloat32) && is_mean && finish_op == MapOp::kScale &&
           kind.total == Lane::kF32 && limits.low == kMinusInfinityBits;
  }

  // The reduction that combines this reducer's partial results, which are of type `from`.
  FoldKind combining_kind(Lane from) const {
    return {kind.op == FoldOp::kSquares ? FoldOp::kSum : kind.op, from, kind.total};
  }

  MapParams finish_params(int32_t reduction_extent) const;

  // Turns a block of accumulators into results.
  TARN_INLINE_FOR_SPEED void finish_block(const MapLoop& finish, Block&& block,
                                          int32_t reduction_extent) const {
    flatten(block, accumulator_bytes(), element_bytes());
    finish.map(block, finish_params(reduction_extent));
  }
};

// Adding more floats than this one after another can be off by more than 1e-4 of the sum. Any
// reduction may come to that, since a schedule can take its elements one at a time.
constexpr int32_t kMaxFloatSum = 4096;

// The most elements of a quantised type whose sum fits int16.
constexpr int32_t max_sum_in_16_bits(Lane element) { return element == Lane::kI8 ? 256 : 128; }

}  // namespace tarn

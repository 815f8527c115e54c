// Which micro-kernels the operators and types of this build can ask for. The rest are never linked.
#pragma once

#include "tarn/backends/binary_loops.h"
#include "tarn/backends/signal_loops.h"
#include "tarn/backends/unary_loops.h"
#include "tarn/backends/weighted_loops.h"
#include "tarn/base/trimming.h"

namespace tarn {

// A caller that only pools or reduces asks for a subset of a back end, and links no more.
enum class Subset : uint16_t {
  kAll,
  kReducers,  // Pools and reductions.
  kPools,
  kL2Pools,
  kAverageAndMaxPools,
  // The rest are for one type, and come in the order of Type. Average and max pools:
  kFloatPools,
  kInt8Pools,
  kUint8Pools,
  kInt16Pools,
  // Sums and means:
  kFloatSums,
  kInt8Sums,
  kUint8Sums,
  kInt16Sums,
  // Maxima and minima:
  kFloatExtremes,
  kInt8Extremes,
  kUint8Extremes,
  kInt16Extremes,
  kFirstForOperator,        // See for_operator.
  kStatistics = kReducers,  // Its name in 0.1.0.
};

// The subset like `of_floats` for another type, which must be float32 or quantised.
constexpr Subset for_type(Subset of_floats, Type type) {
  return static_cast<Subset>(static_cast<int32_t>(of_floats) + static_cast<int32_t>(type));
}
static_assert(for_type(Subset::kFloatSums, Type::kInt16) == Subset::kInt16Sums);

// All that one operator can ask for, in any type or only in int8.
constexpr Subset for_operator(Builtin code, bool only_int8) {
  return static_cast<Subset>(static_cast<int32_t>(Subset::kFirstForOperator) +
                             2 * static_cast<int32_t>(code) + (only_int8 ? 1 : 0));
}
constexpr bool is_for_int8_operator(Subset subset) {
  const int32_t number =
      static_cast<int32_t>(subset) - static_cast<int32_t>(Subset::kFirstForOperator);
  return number > 0 && number % 2 != 0;
}

// What an operator may need that no FoldOp, MapOp, BinaryOp, UnaryOp or SignalOp names.
enum class Need : uint8_t {
  kMatmul,
  kDepthwise,
  kArgMax,  // The search for FoldOp::kMax.
  kArgMin,
  // MapOp::kRequantize has a micro-kernel for each pair of types, and few operators need them all.
  kRequantizeSums,      // From an accumulator to an element.
  kRequantizeSameType,  // Between two quantisations of one type.
  kRequantizeAnyType,   // From any quantised type to any other.
};

// A set of operations, as the last column of base/operator_list.h gives one.
class Needs {
 public:
  template <class... Each>
  constexpr explicit Needs(Each... each) {
    ((bits_[family_of(each)] |= bit_of(each)), ...);
  }

  constexpr void add(const Needs& other) {
    for (int32_t family = 0; family < kFamilies; ++family) bits_[family] |= other.bits_[family];
  }

  template <class Op>
  constexpr bool has(Op op) const {
    return (bits_[family_of(op)] & bit_of(op)) != 0;
  }
  constexpr bool has_any_fold() const { return bits_[kFolds] != 0; }

 private:
  enum Family { kFolds, kMaps, kBinaries, kUnaries, kSignals, kOthers, kFamilies };

  static constexpr Family family_of(FoldOp /*op*/) { return kFolds; }
  static constexpr Family family_of(MapOp /*op*/) { return kMaps; }
  static constexpr Family family_of(BinaryOp /*op*/) { return kBinaries; }
  static constexpr Family family_of(UnaryOp /*op*/) { return kUnaries; }
  static constexpr Family family_of(SignalOp /*op*/) { return kSignals; }
  static constexpr Family family_of(Need /*op*/) { return kOthers; }
  template <class Op>
  static constexpr uint64_t bit_of(Op op) {
    return uint64_t{1} << static_cast<int>(op);
  }

  uint64_t bits_[kFamilies] = {};
};

struct OperatorNeeds {
  Builtin code;
  Needs needs;
};

// This is read only while compiling, and takes no flash.
inline constexpr OperatorNeeds kOperatorNeeds[] = {
#define TARN_OPERATOR(name, code, options, fewest_inputs, most_inputs, traits, prepare, needs) \
  {Builtin::name, Needs needs},
#include "tarn/base/operator_list.h"
#undef TARN_OPERATOR
};

constexpr bool is_pool(Builtin op) {
  return op == Builtin::kAveragePool2d || op == Builtin::kMaxPool2d || op == Builtin::kL2Pool2d;
}

constexpr bool serves(Subset subset, const OperatorNeeds& op) {
  if (!has_operator(op.code)) return false;
  if (subset == Subset::kAll) return true;
  if (subset >= Subset::kFirstForOperator) {
    return subset == for_operator(op.code, is_for_int8_operator(subset));
  }
  if (subset == Subset::kReducers) return op.needs.has_any_fold();
  if (subset == Subset::kPools) return is_pool(op.code);
  if (subset == Subset::kL2Pools) return op.code == Builtin::kL2Pool2d;
  if (subset >= Subset::kFloatExtremes)
    return is_among<Builtin::kReduceMax, Builtin::kReduceMin>(op.code);
  if (subset >= Subset::kFloatSums) return is_among<Builtin::kMean, Builtin::kSum>(op.code);
  return is_among<Builtin::kAveragePool2d, Builtin::kMaxPool2d>(op.code);
}

constexpr Needs needs_of(Subset subset) {
  Needs all;
  for (const OperatorNeeds& op : kOperatorNeeds) {
    if (serves(subset, op)) all.add(op.needs);
  }
  // The sums of products with uint8 weights are requantised in a pass of their own.
  if (kHasUint8Layers && !is_for_int8_operator(subset) && all.has(Need::kMatmul))
    all.add(Needs(Need::kRequantizeSums));
  return all;
}

// What this build's operators need between them.
template <Subset kSubset = Subset::kAll>
inline constexpr Needs kNeeded = needs_of(kSubset);

constexpr bool kHasMatmul = kNeeded<>.has(Need::kMatmul);
constexpr bool kHasDepthwise = kNeeded<>.has(Need::kDepthwise);

constexpr bool has_reductions() {
  bool found = false;
  for (const OperatorNeeds& op : kOperatorNeeds) {
    found = found || (serves(Subset::kReducers, op) && !is_pool(op.code));
  }
  return found;
}

// Global pools usually run as reductions, which can take their input in pieces. A small build that
// has no other use for the reduction kernel leaves it out, and with it the micro-kernels that
// accumulate in 16 bits or add up partial sums.
inline constexpr bool kOnlyDirectPools = kSmallCode && !TARN_STREAMING &&
                                         !TARN_FAST_MEMORY &&  // NOLINT(misc-redundant-expression)
                                         !has_reductions();

// Where size comes first, callers of the narrower subsets reduce each window directly, global ones
// too. They then never add up partial sums.
constexpr bool pools_directly(Subset subset) {
  return kOnlyDirectPools ||
         (kOptimizesSize && subset > Subset::kPools && subset < Subset::kFloatSums);
}

constexpr bool serves(Subset subset, Type type) {
  if (!has_type(type)) return false;
  if (subset <= Subset::kReducers) return true;
  if (subset >= Subset::kFirstForOperator)
    return type == Type::kInt8 || !is_for_int8_operator(subset);
  if (type != Type::kFloat32 && !is_quantized(type)) return false;
  return subset <= Subset::kAverageAndMaxPools || subset == for_type(Subset::kFloatPools, type) ||
         subset == for_type(Subset::kFloatSums, type) ||
         subset == for_type(Subset::kFloatExtremes, type);
}

template <class... Each>
constexpr bool serves_any(Subset subset, Each... each) {
  return (serves(subset, each) || ...);
}

constexpr bool has_elements(Lane lane, Subset subset = Subset::kAll) {
  if (lane == Lane::kU32) return serves(subset, Type::kUint32);
  return lane <= Lane::kI64 && (serves(subset, static_cast<Type>(lane)) ||
                                (lane == Lane::kU8 && serves(subset, Type::kBool)));
}

// Whether elements are summed in this lane. Only sums of over 8 million bytes need 64 bits, and
// those are linked only in builds that have wider types.
constexpr bool has_sums(Lane lane, Subset subset) {
  const bool bytes = serves_any(subset, Type::kInt8, Type::kUint8);
  switch (lane) {
    case Lane::kF32:
    case Lane::kF64:
      return serves(subset, Type::kFloat32);
    case Lane::kI16:
      return bytes && !kOnlyDirectPools;
    case Lane::kI32:
      return bytes || serves_any(subset, Type::kInt16, Type::kInt32);
    case Lane::kI64:
      return serves_any(bytes ? Subset::kAll : subset, Type::kInt16, Type::kInt32, Type::kInt64);
    default:
      return lane == Lane::kI128 && serves(subset, Type::kInt64);
  }
}

// Whether sums in this lane are added up in turn. Reductions keep those of bytes in 16 bits.
constexpr bool has_partial_sums(Lane lane, Subset subset) {
  const bool only_bytes = subset == Subset::kInt8Sums || subset == Subset::kUint8Sums;
  return !pools_directly(subset) && has_sums(lane, subset) && (!only_bytes || lane == Lane::kI16);
}

// Whether a micro-kernel is linked: an operator needs its operation, and the build has its types.

template <Subset kSubset>
constexpr bool is_linked(const FoldLoops* /*family*/, FoldOp op, Lane element, Lane accumulator) {
  if (!kNeeded<kSubset>.has(op)) return false;
  const bool of_elements = has_elements(element, kSubset);
  if (op == FoldOp::kSum) {
    const bool of_partial_sums = has_partial_sums(element, kSubset);
    return (of_elements || of_partial_sums) && has_sums(accumulator, kSubset);
  }
  return of_elements && (op != FoldOp::kSquares || has_sums(accumulator, kSubset));
}

template <Subset kSubset>
constexpr bool is_linked(const MapLoop* /*family*/, MapOp op, Lane from, Lane to) {
  const Needs& needed = kNeeded<kSubset>;
  if (!has_elements(to, kSubset)) return false;
  const bool from_elements = has_elements(from, kSubset);
  const bool from_sums = has_sums(from, kSubset);
  switch (op) {
    case MapOp::kRequantize:
      return (from_sums && needed.has(Need::kRequantizeSums)) ||
             (from == to && needed.has(Need::kRequantizeSameType)) ||
             (from_elements && needed.has(Need::kRequantizeAnyType));
    case MapOp::kDivide:
    case MapOp::kTruncate:
    case MapOp::kRoot:
      return from_sums && needed.has(op);
    case MapOp::kQuantize:
    case MapOp::kDequantize:
      return from_elements && needed.has(op);
    // These only speed up another operation, and go with it.
    case MapOp::kDivideEach:
      return from_sums && needed.has(MapOp::kDivide);
    case MapOp::kRootEach:
      return from_sums && needed.has(MapOp::kRoot);
    case MapOp::kScaleEach:
      return needed.has(MapOp::kScale);
    default:
      return needed.has(op);
  }
}

template <Subset kSubset>
constexpr bool is_linked(const SearchLoop* /*family*/, FoldOp op, Lane element, Lane /*same*/) {
  return kNeeded<kSubset>.has(op == FoldOp::kMax ? Need::kArgMax : Need::kArgMin) &&
         has_elements(element);
}

template <Subset kSubset>
constexpr bool is_linked(const BinaryLoop* /*family*/, BinaryOp op, Lane first, Lane second) {
  // A sum of several int8 tensors builds up in int16, and a kAdd of int16 and int8 ends it.
  if (op == BinaryOp::kTotal || (op == BinaryOp::kAdd && first != second)) {
    return kNeeded<kSubset>.has(BinaryOp::kTotal) && has_type(Type::kInt8);
  }
  return kNeeded<kSubset>.has(op) && has_elements(first, kSubset);
}

template <Subset kSubset>
constexpr bool is_linked(const UnaryLoops* /*family*/, UnaryOp op, Lane from, Lane to) {
  return kNeeded<kSubset>.has(op) && has_elements(from) && has_elements(to);
}

template <Subset kSubset>
constexpr bool is_linked(const SignalLoops* /*family*/, SignalOp op, Lane element, Lane /*same*/) {
  return kNeeded<kSubset>.has(op) && has_elements(element);
}

}  // namespace tarn

// Which loops the operators and types of this build can ask for. The rest are never linked.
#pragma once

#include "tarn/backends/loops.h"
#include "tarn/base/config.h"

namespace tarn {

constexpr bool has_elements(Lane lane) {
  return lane <= Lane::kI64 &&
         (has_type(static_cast<Type>(lane)) || (lane == Lane::kU8 && has_type(Type::kBool)));
}

// Bytes total in 16 or 32 bits. Only sums of over 8 million need more.
constexpr bool has_totals(Lane lane) {
  const bool bytes = has_type(Type::kInt8) || has_type(Type::kUint8);
  const bool wider = has_type(Type::kInt16) || has_type(Type::kInt32) || has_type(Type::kInt64);
  if (lane == Lane::kF64) return has_type(Type::kFloat32);
  if (lane == Lane::kScaled) return bytes || wider;
  return has_elements(lane) || (lane > Lane::kU8 && wider) ||
         ((lane == Lane::kI16 || lane == Lane::kI32) && bytes);
}

constexpr bool is_linked(const FoldLoops* /*family*/, FoldOp op, Lane element, Lane total) {
  using B = Builtin;
  if (!has_totals(total)) return false;
  switch (op) {
    case FoldOp::kMax:
      return has_elements(element) &&
             has_operator(B::kMaxPool2d, B::kReduceMax, B::kReduceAny, B::kArgMax);
    case FoldOp::kMin:
      return has_elements(element) && has_operator(B::kReduceMin, B::kReduceAll, B::kArgMin);
    case FoldOp::kSum:
      return has_totals(element) &&
             has_operator(B::kAveragePool2d, B::kL2Pool2d, B::kMean, B::kSum);
    case FoldOp::kSquares:
      return has_elements(element) && has_operator(B::kL2Pool2d);
    default:
      return has_elements(element) && has_operator(B::kReduceProd);
  }
}

constexpr bool is_linked(const MapLoop* /*family*/, MapOp op, Lane from, Lane to) {
  using B = Builtin;
  if (!has_totals(from) || !has_elements(to)) return false;
  switch (op) {
    case MapOp::kClamp:
      return has_operator(B::kMaxPool2d, B::kReduceAll, B::kReduceAny);
    case MapOp::kDivide:
    case MapOp::kDivideEach:
      return has_operator(B::kAveragePool2d);
    case MapOp::kTruncate:
      return has_operator(B::kMean);
    case MapOp::kLeaky:
      return has_operator(B::kLeakyRelu);
    case MapOp::kRoot:
    case MapOp::kRootEach:
      return has_operator(B::kL2Pool2d);
    case MapOp::kQuantize:
      return has_operator(B::kQuantize);
    case MapOp::kDequantize:
      return has_operator(B::kDequantize);
    case MapOp::kProduct:
      return has_operator(B::kReduceProd);
    default:
      return true;
  }
}

constexpr bool is_linked(const SearchLoop* /*family*/, FoldOp op, Lane element, Lane /*same*/) {
  return has_elements(element) &&
         has_operator(op == FoldOp::kMax ? Builtin::kArgMax : Builtin::kArgMin);
}

}  // namespace tarn

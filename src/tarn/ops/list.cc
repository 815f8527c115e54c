#include "tarn/ops/list.h"

namespace tarn {
namespace {

template <auto kPrepare, auto kKind>
Status with(Operation& op) {
  return kPrepare(op, kKind);
}

// An operator that the build leaves out is never linked.
constexpr Operator kept(Operator op) {
  if (!has_operator(op.code)) op.prepare = nullptr;
  return op;
}

// clang-format off
constexpr Operator kOperators[] = {
  // code, options table, needs it, fewest and most inputs
  kept({Builtin::kAdd,              11, false, 2, 2, with<ops::binary, BinaryOp::kAdd>}),
  kept({Builtin::kAveragePool2d,     5, true,  1, 1, with<ops::pool, Pool::kAverage>}),
  kept({Builtin::kConv2d,            1, true,  2, 3, ops::convolution}),
  kept({Builtin::kDepthwiseConv2d,   2, true,  2, 3, ops::depthwise_convolution}),
  kept({Builtin::kDequantize,       38, false, 1, 1, ops::dequantize}),
  kept({Builtin::kFullyConnected,    8, false, 2, 3, ops::fully_connected}),
  kept({Builtin::kL2Pool2d,          5, true,  1, 1, with<ops::pool, Pool::kL2>}),
  kept({Builtin::kMaxPool2d,         5, true,  1, 1, with<ops::pool, Pool::kMax>}),
  kept({Builtin::kMul,              21, false, 2, 2, with<ops::binary, BinaryOp::kMultiply>}),
  kept({Builtin::kReshape,          17, false, 1, 2, ops::reshape}),
  kept({Builtin::kSoftmax,           9, true,  1, 1, ops::softmax}),
  kept({Builtin::kMean,             27, false, 2, 2, with<ops::reduce, Reduction::kMean>}),
  kept({Builtin::kArgMax,           40, false, 2, 2, with<ops::arg_extreme, Extreme::kMax>}),
  kept({Builtin::kSum,              27, false, 2, 2, with<ops::reduce, Reduction::kSum>}),
  kept({Builtin::kArgMin,           57, false, 2, 2, with<ops::arg_extreme, Extreme::kMin>}),
  kept({Builtin::kReduceProd,       27, false, 2, 2, with<ops::reduce, Reduction::kProduct>}),
  kept({Builtin::kReduceMax,        27, false, 2, 2, with<ops::reduce, Reduction::kMax>}),
  kept({Builtin::kReduceMin,        27, false, 2, 2, with<ops::reduce, Reduction::kMin>}),
  kept({Builtin::kReduceAny,        27, false, 2, 2, with<ops::reduce, Reduction::kAny>}),
  kept({Builtin::kLeakyRelu,        75, false, 1, 1, ops::leaky_relu}),
  kept({Builtin::kQuantize,         89, false, 1, 1, ops::quantize}),
  kept({Builtin::kReduceAll,        27, false, 2, 2, with<ops::reduce, Reduction::kAll>}),
};
// clang-format on

}  // namespace

const Operator* find_operator(int32_t code) {
  for (const Operator& op : kOperators) {
    if (static_cast<int32_t>(op.code) == code && op.prepare != nullptr) return &op;
  }
  return nullptr;
}

}  // namespace tarn

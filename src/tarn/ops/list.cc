#include "tarn/ops/list.h"

namespace tarn {
namespace {

template <auto kPrepare, auto kKind>
Status with(Operation& op) {
  return kPrepare(op, kKind);
}

// clang-format off
constexpr Operator kOperators[] = {
  // code, options table, needs it, fewest and most inputs
  {  0, 11, false, 2, 2, with<ops::binary, BinaryOp::kAdd>},
  {  1,  5, true,  1, 1, with<ops::pool, Pool::kAverage>},
  {  3,  1, true,  2, 3, ops::convolution},
  {  4,  2, true,  2, 3, ops::depthwise_convolution},
  {  6, 38, false, 1, 1, ops::dequantize},
  {  9,  8, false, 2, 3, ops::fully_connected},
  { 12,  5, true,  1, 1, with<ops::pool, Pool::kL2>},
  { 17,  5, true,  1, 1, with<ops::pool, Pool::kMax>},
  { 18, 21, false, 2, 2, with<ops::binary, BinaryOp::kMultiply>},
  { 22, 17, false, 1, 2, ops::reshape},
  { 25,  9, true,  1, 1, ops::softmax},
  { 40, 27, false, 2, 2, with<ops::reduce, Reduction::kMean>},
  { 56, 40, false, 2, 2, with<ops::arg_extreme, Extreme::kMax>},
  { 74, 27, false, 2, 2, with<ops::reduce, Reduction::kSum>},
  { 79, 57, false, 2, 2, with<ops::arg_extreme, Extreme::kMin>},
  { 81, 27, false, 2, 2, with<ops::reduce, Reduction::kProduct>},
  { 82, 27, false, 2, 2, with<ops::reduce, Reduction::kMax>},
  { 89, 27, false, 2, 2, with<ops::reduce, Reduction::kMin>},
  { 91, 27, false, 2, 2, with<ops::reduce, Reduction::kAny>},
  { 98, 75, false, 1, 1, ops::leaky_relu},
  {114, 89, false, 1, 1, ops::quantize},
  {140, 27, false, 2, 2, with<ops::reduce, Reduction::kAll>},
};
// clang-format on

}  // namespace

const Operator* find_operator(int32_t code) {
  for (const Operator& op : kOperators) {
    if (op.code == code) return &op;
  }
  return nullptr;
}

}  // namespace tarn

// Names a program's operators in its code, so that only those are linked. See docs/library.md.
//
//   constexpr const tarn::NamedOperator* kNeeded[] = {&tarn::op::kConv2dInt8, &tarn::op::kSoftmax};
//   status = interpreter.load_using(kNeeded, model, model_bytes, arena, sizeof arena);
#pragma once

#include "tarn/interpreter.h"

// Calls X(name) for each operator that also has a name which ends in Int8.
// clang-format off
#define TARN_EACH_INT8_OPERATOR(X)                                                           \
  X(kAdd) X(kAveragePool2d) X(kBatchMatmul) X(kConv2d) X(kDepthwiseConv2d) X(kFullyConnected) \
  X(kMaxPool2d) X(kMean) X(kMul) X(kSoftmax) X(kTransposeConv)
// clang-format on

namespace tarn::op {

// base/operator_list.h has the names: kAdd, kConv2d and so on. Each takes every type.
#define TARN_OPERATOR(name, ...) extern const NamedOperator name;
#include "tarn/base/operator_list.h"
#undef TARN_OPERATOR

// These link less, and take only int8.
#define TARN_DECLARE_INT8(name) extern const NamedOperator name##Int8;
TARN_EACH_INT8_OPERATOR(TARN_DECLARE_INT8)
#undef TARN_DECLARE_INT8

// These link what Options::operators and Options::fast_memory need.
extern const NamedOperator kCustom;
extern const NamedOperator kFastMemory;

}  // namespace tarn::op

// Every operator that Tarn has. A program that uses this links them all.
#pragma once

#include "tensorflow/lite/micro/micro_mutable_op_resolver.h"

namespace tflite {

class AllOpsResolver : public MicroOpResolver {
 public:
  tarn::OperatorList operators() const override {
    static constexpr const tarn::NamedOperator* kAll[] = {
#define TARN_OPERATOR(name, ...) &tarn::op::name,
#include "tarn/base/operator_list.h"
#undef TARN_OPERATOR
        &tarn::op::kCustom,
        &tarn::op::kFastMemory,
    };
    return kAll;
  }
};

}  // namespace tflite

// The operators that a program names one by one. It links no others.
#pragma once

#include "tarn_tflm_api/lacks.h"
#include "tensorflow/lite/kernels/internal/compatibility.h"
#include "tensorflow/lite/micro/kernels/micro_ops.h"
#include "tensorflow/lite/micro/micro_op_resolver.h"
#include "tensorflow/lite/schema/schema_generated.h"

namespace tflite {

class ErrorReporter;

// Adding fails if it is full, or has that operator already.
template <unsigned int kCapacity>
class MicroMutableOpResolver : public MicroOpResolver {
 public:
  constexpr MicroMutableOpResolver() = default;
  explicit MicroMutableOpResolver(ErrorReporter* /*unused*/) {}

  // Tarn's own form, which also serves for the operators that TFLM lacks: Add(tarn::op::kGelu).
  TfLiteStatus Add(const tarn::NamedOperator& op) { return append(op, list_, &count_, kCapacity); }

#define TARN_TFLM_OPERATOR(add, registration, name)                                   \
  TfLiteStatus Add##add(const TFLMRegistration& chosen = Register_##registration()) { \
    return Add(*chosen.op);                                                           \
  }
#define TARN_TFLM_SIGNAL_OPERATOR(add, registration, name)                                         \
  TfLiteStatus Add##add(const TFLMRegistration* chosen = tflm_signal::Register_##registration()) { \
    return Add(*chosen->op);                                                                       \
  }
#include "tarn_tflm_api/operator_names.h"
#undef TARN_TFLM_OPERATOR
#undef TARN_TFLM_SIGNAL_OPERATOR

  TARN_LACKS(AddCustom,
             "write the operator with tarn/custom_operator.h, list it in the interpreter's "
             "tarn_options().operators, and call Add(tarn::op::kCustom)")
  TARN_LACKS(AddEthosU, "use the model from before it was compiled for the NPU")
  TARN_LACKS(AddBuiltin, "call the operator's own Add function, or Add(tarn::op::kName)")

  unsigned int GetRegistrationLength() const { return static_cast<unsigned int>(count_); }

  tarn::OperatorList operators() const override { return {list_, count_}; }

 private:
  const tarn::NamedOperator* list_[kCapacity == 0 ? 1 : kCapacity] = {};
  size_t count_ = 0;
};

}  // namespace tflite

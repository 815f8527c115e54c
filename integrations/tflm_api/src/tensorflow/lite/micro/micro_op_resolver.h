// What an interpreter asks of any resolver.
#pragma once

#include "tarn/interpreter.h"
#include "tensorflow/lite/core/c/common.h"

namespace tflite {

class MicroOpResolver {
 public:
  // The operators that a model may have.
  virtual tarn::OperatorList operators() const { return {}; }

 protected:
  ~MicroOpResolver() = default;

  // Appends to a list with room for `capacity`, or logs why not.
  static TfLiteStatus append(const tarn::NamedOperator& op, const tarn::NamedOperator** list,
                             size_t* count, size_t capacity);
};

}  // namespace tflite

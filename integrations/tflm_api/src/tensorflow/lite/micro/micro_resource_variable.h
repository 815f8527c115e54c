// Tarn keeps a model's variables in the interpreter's arena, so this holds nothing.
#pragma once

#include "tensorflow/lite/micro/micro_allocator.h"

namespace tflite {

class MicroResourceVariables {
 public:
  static MicroResourceVariables* Create(MicroAllocator* /*allocator*/, int /*most_variables*/) {
    static MicroResourceVariables variables;
    return &variables;
  }

  TARN_LACKS(ResetAll, "call the interpreter's Reset")
};

}  // namespace tflite

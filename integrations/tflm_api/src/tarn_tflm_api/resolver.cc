#include "tarn/compiler/repertoire.h"
#include "tensorflow/lite/micro/micro_log.h"
#include "tensorflow/lite/micro/micro_op_resolver.h"

namespace tflite {

TfLiteStatus MicroOpResolver::append(const tarn::NamedOperator& op,
                                     const tarn::NamedOperator** list, size_t* count,
                                     size_t capacity) {
  for (size_t i = 0; i < *count; ++i) {
    if (list[i]->definition.code != op.definition.code) continue;
    MicroPrintf("Tarn: the resolver already has this operator, as number %d",
                static_cast<int>(i + 1));
    return kTfLiteError;
  }
  if (*count == capacity) {
    MicroPrintf("Tarn: the resolver is full: raise the %d in MicroMutableOpResolver<%d>",
                static_cast<int>(capacity), static_cast<int>(capacity));
    return kTfLiteError;
  }
  list[(*count)++] = &op;
  return kTfLiteOk;
}

}  // namespace tflite

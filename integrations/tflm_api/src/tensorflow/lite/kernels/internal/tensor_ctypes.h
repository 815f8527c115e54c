// A tensor's elements as a typed pointer. Nothing checks T against the tensor's type.
#pragma once

#include "tensorflow/lite/core/c/common.h"

namespace tflite {

template <class T>
T* GetTensorData(TfLiteTensor* tensor) {
  return static_cast<T*>(tensor == nullptr ? nullptr : tensor->data.data);
}

template <class T>
const T* GetTensorData(const TfLiteTensor* tensor) {
  return GetTensorData<T>(const_cast<TfLiteTensor*>(tensor));
}

}  // namespace tflite

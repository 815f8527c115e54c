// One pool or reduction, run through a registration by TFLM's KernelRunner.
#pragma once

#include <string>
#include <vector>

#include "support/random.h"
#include "tarn/reduction.h"
#include "tensorflow/lite/c/builtin_op_data.h"
#include "tflm/tarn_tflm.h"

namespace tarn::test {

using Registration = decltype(tflite::Register_MAX_POOL_2D());

struct Tensor {
  Type type = Type::kFloat32;
  std::vector<int> dims;
  std::vector<uint8_t> bytes;
  Quantization quantization = {0, 0};

  template <class T>
  static Tensor of(const std::vector<int>& dims, const std::vector<T>& values,
                   Quantization quantization = {0, 0}) {
    const auto* first = reinterpret_cast<const uint8_t*>(values.data());
    return {TypeOf<T>::kValue, dims, {first, first + values.size() * sizeof(T)}, quantization};
  }

  template <class T>
  std::vector<T> values() const {
    const auto* first = reinterpret_cast<const T*>(bytes.data());
    return {first, first + bytes.size() / sizeof(T)};
  }
};

enum class Outcome { kRan, kFailedInPrepare, kFailedInEval };

struct NodeCase {
  // Each output gets its input's type and quantisation, and zeros.
  static NodeCase pool(const Tensor& input, int window, int stride, const std::vector<int>& dims);
  static NodeCase reduction(const Tensor& input, const std::vector<int32_t>& axes,
                            const std::vector<int>& dims);

  // Fills `output` and `log`.
  Outcome run(const Registration& registration);

  std::vector<Tensor> inputs;
  Tensor output;
  TfLitePoolParams window = {};
  bool constant_axes = true;
  std::string log;
};

// A random operator, with what Tarn's plain API makes of it.
struct RandomNode {
  explicit RandomNode(Random& random);

  // Runs it, and compares.
  void check();

  Registration registration = {};
  NodeCase node;
  Tensor expected;
};

}  // namespace tarn::test

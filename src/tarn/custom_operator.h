// Operators of the caller's own, given in Options::operators. See docs/operators.md.
#pragma once

#include "tarn/base/status.h"
#include "tarn/base/tensor.h"

namespace tarn {

constexpr size_t kMaxCustomTensors = 8;  // Inputs, and again outputs.
constexpr size_t kCustomParamsBytes = 128;

// One use of the operator in a model that is loading. Its pointers last only for the call.
struct CustomSetup {
  size_t input_count = 0;
  const TensorInfo* inputs = nullptr;
  // Each input's values if they are known at load, and otherwise null. At any alignment.
  const void* const* constants = nullptr;
  size_t output_count = 0;
  // As the file has them. Set a shape that follows from the inputs'.
  TensorInfo* outputs = nullptr;
  // The file's custom options, which are usually a FlexBuffer. Nothing has checked them.
  const void* options = nullptr;
  size_t options_bytes = 0;

  void* params = nullptr;  // kCustomParamsBytes of zeros, aligned to 8. They are copied for `run`.
  size_t scratch_bytes = 0;  // To be set.
  // To be set, for memory that lasts from one inference to the next. A load and a reset make it
  // zeros, and it is saved and restored with the model's state, so it should hold no pointer.
  size_t state_bytes = 0;
};

// Tensors are whole and dense. Constant and bound ones may have any alignment.
struct CustomCall {
  const void* const* inputs = nullptr;
  void* const* outputs = nullptr;
  const void* params = nullptr;
  void* scratch = nullptr;  // Aligned to 8.
  void* state = nullptr;    // Aligned to 8. Null if it asked for none.
};

struct CustomOperator {
  // The name of a CUSTOM operator in the model.
  const char* name = nullptr;
  // One load may prepare the same use several times. A failure's message goes into the load's.
  Status (*prepare)(void* context, CustomSetup& setup) = nullptr;
  Status (*run)(void* context, const CustomCall& call) = nullptr;
  void* context = nullptr;
  // With no name: the format's code of a builtin operator to stand in for, such as 78 for POW.
  int32_t builtin_code = -1;
};

}  // namespace tarn

// TFLM's interpreter as a front for tarn::Interpreter. See docs/from-tflm.md.
#pragma once

#include "tarn/interpreter.h"
#include "tensorflow/lite/kernels/internal/compatibility.h"
#include "tensorflow/lite/kernels/internal/tensor_ctypes.h"
#include "tensorflow/lite/micro/micro_op_resolver.h"
#include "tensorflow/lite/micro/micro_profiler_interface.h"
#include "tensorflow/lite/micro/micro_resource_variable.h"
#include "tensorflow/lite/schema/schema_generated.h"

namespace tflite {

class ErrorReporter;

// A call that fails logs the cause through MicroPrintf.
class MicroInterpreter {
 public:
  // The plan is the fastest that fits the arena. The resolver must last until AllocateTensors.
  MicroInterpreter(ModelFile model, const MicroOpResolver& resolver, uint8_t* arena, size_t bytes,
                   MicroResourceVariables* /*variables*/ = nullptr,
                   MicroProfilerInterface* profiler = nullptr)
      : model_(model), resolver_(resolver), arena_{arena, bytes}, profiler_(profiler) {}

  // Other models may be yet to come to the same allocator, so the plan is the smallest.
  MicroInterpreter(ModelFile model, const MicroOpResolver& resolver, MicroAllocator* allocator,
                   MicroResourceVariables* variables = nullptr,
                   MicroProfilerInterface* profiler = nullptr)
      : MicroInterpreter(model, resolver, nullptr, 0, variables, profiler) {
    allocator_ = allocator;
    options_.plan = tarn::Plan::kMemory;
  }

  // The form of older programs. It is a template so that a plain nullptr chooses the first form.
  template <class = void>
  MicroInterpreter(ModelFile model, const MicroOpResolver& resolver, uint8_t* arena, size_t bytes,
                   ErrorReporter* /*unused*/, MicroResourceVariables* variables = nullptr,
                   MicroProfilerInterface* profiler = nullptr)
      : MicroInterpreter(model, resolver, arena, bytes, variables, profiler) {}

  template <class Flag>
  MicroInterpreter(ModelFile model, const MicroOpResolver& resolver, uint8_t* arena, size_t bytes,
                   MicroResourceVariables* variables, MicroProfilerInterface* profiler,
                   Flag /*preserve_all_tensors*/)
      : MicroInterpreter(model, resolver, arena, bytes, variables, profiler) {
    static_assert(tarn::tflm_api::kIsOffered<Flag>,
                  "Tarn lacks preserve_all_tensors: list tensors in tarn_options().extra_outputs");
  }

  // Loads the model, unless it is loaded. Invoke does too.
  TfLiteStatus AllocateTensors();
  TfLiteStatus Invoke();
  // Gives the model the state that it had when it was loaded.
  TfLiteStatus Reset();
  TfLiteStatus ResetVariableTensors() { return Reset(); }
  static TfLiteStatus initialization_status() { return kTfLiteOk; }

  size_t inputs_size() const;
  size_t outputs_size() const;

  // Null for a bad index, or before AllocateTensors. A tensor and its elements never move.
  TfLiteTensor* input(size_t index);
  TfLiteTensor* output(size_t index);
  TfLiteTensor* input_tensor(size_t index) { return input(index); }
  TfLiteTensor* output_tensor(size_t index) { return output(index); }

  // Also null if T is not the tensor's type.
  template <class T>
  T* typed_input_tensor(int index) {
    return interpreter_.input(index).as<T>();
  }
  template <class T>
  T* typed_output_tensor(int index) {
    return const_cast<T*>(interpreter_.output(index).as<T>());
  }

  // An arena of this size gets the same plan, at any alignment.
  size_t arena_used_bytes() const {
    return allocator_ != nullptr ? allocator_->used_bytes() : used_bytes_;
  }

  // Tarn's own: the options that AllocateTensors will load with, and the interpreter behind this
  // one.
  tarn::Options& tarn_options() { return options_; }
  tarn::Interpreter& tarn_interpreter() { return interpreter_; }

  TARN_LACKS(GetTensor, "list the tensor in tarn_options().extra_outputs, and it is an output")
  TARN_LACKS(tensor, "list the tensor in tarn_options().extra_outputs, and it is an output")
  TARN_LACKS(inputs, "use inputs_size() and input(index)")
  TARN_LACKS(outputs, "use outputs_size() and output(index)")
  TARN_LACKS(SetMicroExternalContext, "a tarn::CustomOperator has a context of its own")
  TARN_LACKS(SetAlternateProfiler, "give the profiler to the constructor")
  TARN_LACKS(SetDecompressionMemory, "compressed weights are decoded in the arena")

 protected:
  MicroAllocator* allocator_ = nullptr;

 private:
  struct Port;

  bool is_loaded() const { return ports_ != nullptr; }
  size_t model_bytes() const;
  TfLiteTensor* find_port(size_t first, size_t count, size_t index);

  ModelFile model_;
  const MicroOpResolver& resolver_;
  tarn::Memory arena_;
  MicroProfilerInterface* profiler_;
  tarn::Options options_;
  tarn::Interpreter interpreter_;
  Port* ports_ = nullptr;  // In the arena: the inputs, and then the outputs.
  size_t used_bytes_ = 0;
};

}  // namespace tflite

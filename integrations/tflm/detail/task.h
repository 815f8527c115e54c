// A pool or reduction of TFLM's tensors, as one of Tarn's kernels with its parameters.
#pragma once

#include "tarn/backends/subsets.h"
#include "tarn/kernels/pooling/pool_method.h"
#include "tarn/kernels/pooling/reduce.h"
#include "tensors.h"

// The most scratch that a node takes from the stack.
#ifndef TARN_TFLM_STACK_SCRATCH_BYTES
#define TARN_TFLM_STACK_SCRATCH_BYTES 768
#endif

namespace tarn::tflm {

constexpr int32_t kStackScratchBytes = TARN_TFLM_STACK_SCRATCH_BYTES;
static_assert(kStackScratchBytes >= 16);

// All that a task is made from.
struct Request {
  const Backend& backend;
  ReducerKind kind;
  Quantization input_quantization;
  Quantization output_quantization;
  const TfLiteEvalTensor* input;
  const TfLiteEvalTensor* output;
  const TfLiteEvalTensor* axes;    // Of a reduction.
  const TfLitePoolParams* window;  // Of a pool.
  bool in_eval = false;
};

struct Task {
  Task() {}  // NOLINT(modernize-use-equals-default): making it fills the unions.

  const void* params() const { return &pool; }
  Reducer& reducer() { return reduces ? reduce.reducer : pool.reducer; }
  int32_t scratch_bytes() const { return reduces ? reduce.scratch_bytes : pool.scratch_bytes; }

  const Kernel* kernel = nullptr;
  int32_t element_bytes = 0;
  bool reduces = false;  // It runs on kReduceKernel, and not on a pool's.
  int32_t axes = 0;      // As a mask, if it reduces.
  union {
    PoolParams pool;
    ReduceParams reduce;
  };
  union {
    PoolMicroKernels pool_micro_kernels;
    ReduceMicroKernels reduce_micro_kernels;
  };
};

// Checks the request, and chooses a method that needs at most `scratch_limit` bytes.
using MakeTask = Status (*)(const Request&, int32_t scratch_limit, Task*);

inline Status make_reduce_task(const Request& request, const ReducerSpec& spec,
                               const ReduceShape& shape, int32_t scratch_limit, Task* task) {
  task->kernel = &kReduceKernel;
  task->reduces = true;
  task->element_bytes = size_of(spec.type);
  Chooser chooser(request.backend);
  return prepare_reduce(spec, shape, scratch_limit, chooser, &task->reduce,
                        &task->reduce_micro_kernels);
}

TARN_INLINE View view_of(const TfLiteEvalTensor* tensor, const Extent& extent,
                         int32_t element_bytes) {
  return View::of(tensor->data.data, extent.whole(), element_bytes);
}

inline Operands operands_of(const Task& task, const Layout& layout, const TfLiteEvalTensor* input,
                            const TfLiteEvalTensor* output, void* scratch) {
  Operands operands;
  operands.inputs[0] = view_of(input, layout.inputs[0], task.element_bytes);
  operands.output = view_of(output, layout.output, task.element_bytes);
  operands.micro_kernels = reinterpret_cast<const void* const*>(&task.pool_micro_kernels);
  operands.scratch = static_cast<uint8_t*>(scratch);
  return operands;
}

// With null `scratch`, it takes what the task needs from the stack.
inline Status run_task(const Task& task, const Request& request, void* scratch) {
  const Layout layout = task.kernel->layout(task.params());
  if (layout.output.count() == 0) return {};
  if (scratch == nullptr) scratch = __builtin_alloca(layout.scratch_bytes);
  return task.kernel->run(task.params(),
                          operands_of(task, layout, request.input, request.output, scratch),
                          layout.whole());
}

}  // namespace tarn::tflm

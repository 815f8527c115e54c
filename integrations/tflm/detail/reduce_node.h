// What the reductions' registrations and TFLM's helpers for them share.
#pragma once

#include "node.h"
#include "tarn/kernels/pooling/fed_axes.h"

namespace tarn::tflm {

inline const Backend& reduction_backend() { return fastest_backend_for<Subset::kReducers>(); }

// TFLM lets the output have any shape with as many elements, so keep_dims doesn't matter.
//
// Old copies don't even count, and their tests leave the result's last axes out of the shape. TFLM
// then writes past the tensor. Prepare refuses that. If it only shows in Eval, the tensor gets the
// first results, and the log says so.
inline Status fit_to_output(const Request& request, const Shape& result, ReduceShape* shape) {
  const TfLiteIntArray& stored = *request.output->dims;
  const int32_t count = count_of(stored);
  if (count == result.count()) return {};
  Shape leading = result;
  leading.rank = min<int32_t>(stored.size, result.rank);
  const int32_t row_elements = shape->output().row_elements();
  const bool lacks_last_axes = stored.size > 0 && leading == shape_of(stored) &&
                               count < result.count() && count % row_elements == 0;
  if (!kIsOldTflm || !request.in_eval || !lacks_last_axes) {
    return {Code::kInvalidInput, "the output's size contradicts the input's shape and the axes"};
  }
  MicroPrintf("Tarn: the output has room for only the first %d results", static_cast<int>(count));
  shape->input.rows = count / row_elements;
  return {};
}

inline Status make_reduction(const Request& request, int32_t scratch_limit, Task* task) {
  ReducerSpec spec{request.kind, {}, request.input_quantization, request.output_quantization};
  TARN_TRY(read_type(request.input->type, &spec.type));
  const TfLiteEvalTensor& axes = *request.axes;
  const int32_t mask =
      read_axes(axes.data.uint8, count_of(*axes.dims), axes.type == kTfLiteInt32 ? 4 : 8)
          .mask(request.input->dims->size);
  if (mask < 0) return {Code::kInvalidInput, "an axis is out of range for the input's rank"};
  task->axes = mask;
  const Shape input = shape_of(*request.input->dims);
  ReduceShape shape(input, mask);
  TARN_TRY(fit_to_output(request, reduced_shape(input, mask, false), &shape));
  return make_reduce_task(request, spec, shape, scratch_limit, task);
}

inline Request reduce_request(TfLiteContext* context, const TfLiteNode* node, ReducerKind kind,
                              const Recipe& recipe = {}) {
  return {reduction_backend(),
          kind,
          recipe.input,
          recipe.output,
          tflite::micro::GetEvalInput(context, node, 0),
          tflite::micro::GetEvalOutput(context, node, 0),
          tflite::micro::GetEvalInput(context, node, 1),
          nullptr};
}

// Checks all that doesn't depend on the values of the axes.
inline Status borrow_for_reduction(NodeTensors& tensors, ReducerKind kind) {
  TARN_TRY(tensors.borrow(2));
  if (tensors.axes->type != kTfLiteInt32 && tensors.axes->type != kTfLiteInt64) {
    return {Code::kInvalidModel, "the axes must be int32 or int64"};
  }
  ReducerSpec spec{kind, {}, quantization_of(*tensors.input), quantization_of(*tensors.output)};
  TARN_TRY(read_type(tensors.input->type, &spec.type));
  Chooser chooser(reduction_backend());
  ReducerMicroKernels unused;
  return Reducer().prepare(spec, 1, false, chooser, &unused);
}

// The scratch that TFLM's own kernel requests for its accumulators.
inline int32_t tflm_totals_bytes(ReducerKind kind, const TfLiteTensor& output) {
  const bool sums = kind == ReducerKind::kMean || kind == ReducerKind::kSum;
  if (!sums || (output.type != kTfLiteInt8 && output.type != kTfLiteInt16)) return 0;
  return min(count_of(*output.dims), kMaxBytes / 4) * 4;
}

}  // namespace tarn::tflm

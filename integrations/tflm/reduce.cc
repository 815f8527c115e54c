// Stands in for TFLM's reduce.cc, and adds the reductions that it lacks.
#include "detail/reduce_node.h"

namespace tarn::tflm {
namespace {

Status prepare_node(TfLiteContext* context, TfLiteNode* node, ReducerKind kind) {
  auto* data = static_cast<NodeData*>(node->user_data);
  if (data == nullptr) return kArenaFull;
  NodeTensors tensors(context, node);
  TARN_TRY(borrow_for_reduction(tensors, kind));
  // Scratch comes from the arena as far as TFLM's own kernel takes it from there.
  const int32_t allowance = min(tflm_totals_bytes(kind, *tensors.output),
                                min(reduction_backend().ample_scratch_bytes, kMaxScratch));
  const Recipe recipe{quantization_of(*tensors.input), quantization_of(*tensors.output),
                      max(allowance, kStackScratchBytes)};
  keep_recipe(recipe, data);

  int32_t scratch_bytes = recipe.scratch_limit;
  if (tensors.axes->allocation_type == kTfLiteMmapRo) {
    const Request request = reduce_request(context, node, kind, recipe);
    Task task;
    TARN_TRY(make_reduction(request, recipe.scratch_limit, &task));
    TARN_TRY(try_tiles(context, make_reduction, request, data));
    if (data->form == Form::kTiled) return {};
    keep_reduction(task, kWordsWithScales, data);
    scratch_bytes = task.scratch_bytes();
  }
  if (scratch_bytes == 0 || scratch_bytes > allowance) return {};
  return request_node_scratch(context, scratch_bytes, data);
}

TfLiteStatus eval_node(TfLiteContext* context, TfLiteNode* node, ReducerKind kind) {
  auto& data = *static_cast<NodeData*>(node->user_data);
  void* scratch = data.scratch(context);
  if (data.form != Form::kPackedReduction) {
    return report(run_unpacked(make_reduction, reduce_request(context, node, kind), data, scratch));
  }
  run_packed_reduction(data, tflite::micro::GetEvalInput(context, node, 0),
                       tflite::micro::GetEvalOutput(context, node, 0), scratch);
  return kTfLiteOk;
}

template <ReducerKind kKind>
Registration reduction() {
  return registration_of<kWordsWithScales>(
      [](TfLiteContext* context, TfLiteNode* node) {
        return report(prepare_node(context, node, kKind));
      },
      [](TfLiteContext* context, TfLiteNode* node) { return eval_node(context, node, kKind); });
}

}  // namespace
}  // namespace tarn::tflm

namespace tflite {

using tarn::ReducerKind;
using tarn::tflm::reduction;
using tarn::tflm::Registration;

Registration Register_MEAN() { return reduction<ReducerKind::kMean>(); }
Registration Register_SUM() { return reduction<ReducerKind::kSum>(); }
Registration Register_REDUCE_MAX() { return reduction<ReducerKind::kMax>(); }
Registration Register_REDUCE_MIN() { return reduction<ReducerKind::kMin>(); }
Registration Register_REDUCE_PROD() { return reduction<ReducerKind::kProduct>(); }
Registration Register_REDUCE_ALL() { return reduction<ReducerKind::kAll>(); }
Registration Register_REDUCE_ANY() { return reduction<ReducerKind::kAny>(); }

// Where copies from before June 2022 look for them.
namespace ops::micro {
Registration Register_MEAN() { return tflite::Register_MEAN(); }
Registration Register_REDUCE_MAX() { return tflite::Register_REDUCE_MAX(); }
}  // namespace ops::micro

}  // namespace tflite

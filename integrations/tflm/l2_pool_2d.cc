// Stands in for TFLM's l2_pool_2d.cc.
#include "detail/pool_node.h"

namespace tarn::tflm {
namespace {

constexpr ReducerKind kKind = ReducerKind::kRootMeanSquare;

const Backend& backend() { return fastest_backend_for<Subset::kL2Pools>(); }

// TFLM's L2 pool ignores the output's stored dimensions, and replaces them.
Status rewrite_output_shape(TfLiteContext* context, TfLiteNode* node) {
  NodeTensors tensors(context, node);
  TARN_TRY(tensors.borrow(1));
  PoolOptions options;
  TARN_TRY(read_pool_options(pool_params_of(node), &options));
  Shape shape;
  TARN_TRY(pool_output_shape(shape_of(*tensors.input->dims), options, &shape));
  if (shape == shape_of(*tensors.output->dims)) return {};

  // The stored ones are part of the model, which may be in flash.
  auto* dims = static_cast<TfLiteIntArray*>(
      context->AllocatePersistentBuffer(context, TfLiteIntArrayGetSizeInBytes(shape.rank)));
  if (dims == nullptr) return kArenaFull;
  dims->size = shape.rank;
  for (int32_t axis = 0; axis < shape.rank; ++axis) dims->data[axis] = shape[axis];
  tensors.output->dims = tflite::micro::GetEvalOutput(context, node, 0)->dims = dims;
  return {};
}

TfLiteStatus prepare(TfLiteContext* context, TfLiteNode* node) {
  TF_LITE_ENSURE_STATUS(report(rewrite_output_shape(context, node)));
  return report(prepare_pool_node(context, node, kKind, backend()));
}

TfLiteStatus eval(TfLiteContext* context, TfLiteNode* node) {
  return eval_pool_node(context, node, kKind, backend());
}

}  // namespace
}  // namespace tarn::tflm

namespace tflite {

tarn::tflm::Registration Register_L2_POOL_2D() {
  return tarn::tflm::registration_of<tarn::tflm::kWordsWithoutScales>(tarn::tflm::prepare,
                                                                      tarn::tflm::eval);
}

}  // namespace tflite

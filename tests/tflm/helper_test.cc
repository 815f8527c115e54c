// The helpers of TFLM's pooling.h and reduce.h, called as a vendor's kernels call them.
#include <gtest/gtest.h>

#include "tensorflow/lite/micro/kernels/kernel_util.h"
#include "tflm/node_case.h"

// Declared by old copies, or by today's. The adapters define them all.
// NOLINTBEGIN(readability-identifier-naming,readability-redundant-declaration)
namespace tflite {
extern const int kMaxNumberOfAxis;
extern const int kMaxNumberOfReducedAxis;
void AveragePoolingEvalQuantized(TfLiteContext*, const TfLiteNode*, const TfLitePoolParams*,
                                 const OpDataPooling*, const TfLiteEvalTensor*, TfLiteEvalTensor*);
void MaxPoolingEvalQuantized(TfLiteContext*, TfLiteNode*, TfLitePoolParams*, const OpDataPooling*,
                             const TfLiteEvalTensor*, TfLiteEvalTensor*);
TfLiteStatus PrepareMaxHelper(TfLiteContext*, TfLiteNode*, OpDataReduce*);
TfLiteStatus PrepareMinMaxHelper(TfLiteContext*, TfLiteNode*, OpDataReduce*);
TfLiteStatus PrepareAllHelper(TfLiteContext*, TfLiteNode*, OpDataReduce*);
TfLiteStatus EvalMinHelper(TfLiteContext*, TfLiteNode*, OpDataReduce*);
TfLiteStatus EvalAllHelper(TfLiteContext*, TfLiteNode*, OpDataReduce*);
void ReduceResolveAxis(const int*, int, MeanParams*);
}  // namespace tflite
// NOLINTEND(readability-identifier-naming,readability-redundant-declaration)

namespace tarn::test {
namespace {

using Bytes8 = std::vector<int8_t>;
using Floats = std::vector<float>;
using ReduceHelper = TfLiteStatus (*)(TfLiteContext*, TfLiteNode*, tflite::OpDataReduce*);

tflite::OpDataPooling pool_data;
tflite::OpDataReduce reduce_data;

template <bool kAverage>
TfLiteStatus eval_pool(TfLiteContext* context, TfLiteNode* node) {
  auto* params = static_cast<TfLitePoolParams*>(node->builtin_data);
  const auto* in = tflite::micro::GetEvalInput(context, node, tflite::kPoolingInputTensor);
  auto* out = tflite::micro::GetEvalOutput(context, node, tflite::kPoolingOutputTensor);
  const bool floats = in->type == kTfLiteFloat32;
  const auto* data = &pool_data;
  if (kAverage && floats) tflite::AveragePoolingEvalFloat(context, node, params, data, in, out);
  if (kAverage && !floats)
    tflite::AveragePoolingEvalQuantized(context, node, params, data, in, out);
  if (!kAverage && floats) tflite::MaxPoolingEvalFloat(context, node, params, data, in, out);
  if (!kAverage && !floats) tflite::MaxPoolingEvalQuantized(context, node, params, data, in, out);
  return kTfLiteOk;
}

template <bool kAverage>
Registration vendor_pool() {
  return tflite::micro::RegisterOp(
      [](TfLiteContext*, const char*, size_t) -> void* { return &pool_data; },
      tflite::PoolingPrepare, eval_pool<kAverage>);
}

template <ReduceHelper kPrepare, ReduceHelper kEval>
Registration vendor_reduction() {
  return tflite::micro::RegisterOp(
      nullptr, [](TfLiteContext* c, TfLiteNode* node) { return kPrepare(c, node, &reduce_data); },
      [](TfLiteContext* c, TfLiteNode* node) { return kEval(c, node, &reduce_data); });
}

template <class T>
std::vector<T> result_of(NodeCase node, const Registration& registration) {
  EXPECT_EQ(node.run(registration), Outcome::kRan) << node.log;
  return node.output.values<T>();
}

TEST(TflmHelpers, PoolFloats) {
  NodeCase node =
      NodeCase::pool(Tensor::of<float>({1, 1, 4, 1}, {-8, 2, 9, 1}), 3, 1, {1, 1, 4, 1});
  node.window.padding = kTfLitePaddingSame;
  EXPECT_EQ(result_of<float>(node, vendor_pool<false>()), (Floats{2, 9, 9, 9}));
  EXPECT_EQ(pool_data.padding.height, 1);
  EXPECT_EQ(pool_data.padding.width, 1);
  node.window.activation = kTfLiteActReluN1To1;
  EXPECT_EQ(result_of<float>(node, vendor_pool<true>()), (Floats{-1, 1, 1, 1}));
  EXPECT_EQ(pool_data.activation_min_f32, -1);
  EXPECT_EQ(pool_data.activation_max_f32, 1);
}

TEST(TflmHelpers, PoolBytes) {
  const Tensor input =
      Tensor::of<int8_t>({1, 2, 2, 2}, {-90, 1, -80, 2, -70, 3, -61, 40}, {0.5F, 3});
  NodeCase node = NodeCase::pool(input, 2, 2, {1, 1, 1, 2});
  EXPECT_EQ(result_of<int8_t>(node, vendor_pool<true>()), (Bytes8{-75, 12}));
  node.window.activation = kTfLiteActRelu6;
  EXPECT_EQ(result_of<int8_t>(node, vendor_pool<true>()), (Bytes8{3, 12}));
  EXPECT_EQ(result_of<int8_t>(node, vendor_pool<false>()), (Bytes8{3, 15}));
  EXPECT_EQ(pool_data.activation_min, 3);
  EXPECT_EQ(pool_data.activation_max, 15);

  node.output.quantization.scale = 1;
  EXPECT_EQ(node.run(vendor_pool<false>()), Outcome::kFailedInPrepare);
  EXPECT_NE(node.log.find("one scale"), std::string::npos) << node.log;
}

TEST(TflmHelpers, Reduce) {
  using namespace tflite;
  NodeCase node =
      NodeCase::reduction(Tensor::of<int8_t>({2, 2}, {5, 13, -3, 9}, {0.5F, 1}), {1}, {2});
  EXPECT_EQ(result_of<int8_t>(node, vendor_reduction<PrepareMaxHelper, EvalMaxHelper>()),
            (Bytes8{13, 9}));
  EXPECT_EQ(result_of<int8_t>(node, vendor_reduction<PrepareMinMaxHelper, EvalMinHelper>()),
            (Bytes8{5, -3}));
  node.output.quantization = {1, -2};
  EXPECT_EQ(result_of<int8_t>(node, vendor_reduction<PrepareMeanOrSumHelper, EvalSumHelper>()),
            (Bytes8{6, 0}));
  EXPECT_EQ(result_of<int8_t>(node, vendor_reduction<PrepareMeanOrSumHelper, EvalMeanHelper>()),
            (Bytes8{2, -1}));
  EXPECT_EQ(reduce_data.multiplier, 1 << 30);
  EXPECT_EQ(reduce_data.shift, 0);
  EXPECT_EQ(reduce_data.input_zp, 1);
  EXPECT_EQ(reduce_data.output_zp, -2);
  EXPECT_EQ(reduce_data.num_output_elements, 2);

  node = NodeCase::reduction({Type::kBool, {2, 2}, {1, 1, 0, 1}}, {1}, {2});
  EXPECT_EQ(result_of<int8_t>(node, vendor_reduction<PrepareAllHelper, EvalAllHelper>()),
            (Bytes8{1, 0}));
}

TEST(TflmHelpers, KeepTheOldNames) {
  EXPECT_EQ(tflite::kMaxNumberOfAxis, 5);
  EXPECT_EQ(tflite::kMaxNumberOfReducedAxis, 2);
  const int axes[] = {2, 3};
  tflite::MeanParams params = {};
  tflite::ReduceResolveAxis(axes, 2, &params);
  EXPECT_EQ(params.axis_count, 2);
  EXPECT_EQ(std::vector<int>(params.axis, params.axis + 4), (std::vector<int>{2, 3, 1, 1}));
}

}  // namespace
}  // namespace tarn::test

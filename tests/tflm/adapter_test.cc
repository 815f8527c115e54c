// The registrations, the resolver and fast memory.
#include <gtest/gtest.h>

#include "models/mock_dma.h"
#include "tensorflow/lite/kernels/internal/reference/integer_ops/pooling.h"
#include "tflm/detail/tensors.h"
#include "tflm/node_case.h"

namespace tflite::ops::micro {
tarn::test::Registration Register_MEAN();  // NOLINT(readability-identifier-naming)
}

namespace tarn::test {
namespace {

using Floats = std::vector<float>;

Tensor floats() { return Tensor::of<float>({1, 2, 2, 1}, {1, 2, 2, 4}); }
Tensor bytes() { return Tensor::of<int8_t>({1, 2, 2, 1}, {1, 2, 3, 8}, {0.5F, 0}); }

void expect_failure(NodeCase node, const Registration& registration, const char* cause,
                    Outcome outcome = Outcome::kFailedInPrepare) {
  const Tensor untouched = node.output;
  EXPECT_EQ(node.run(registration), outcome) << cause;
  EXPECT_NE(node.log.find(cause), std::string::npos) << node.log;
  EXPECT_EQ(node.output.bytes, untouched.bytes);
}

TEST(TflmAdapter, GivesTheResultsOfThePlainApi) {
  for_each_seed(1500, [](Random& random) { RandomNode(random).check(); });
}

TEST(TflmAdapter, ChecksOnlyTheElementCountOfAReductionsOutput) {
  NodeCase node = NodeCase::reduction(floats(), {1}, {2, 1, 1, 1, 1});
  ASSERT_EQ(node.run(tflite::ops::micro::Register_MEAN()), Outcome::kRan);
  EXPECT_EQ(node.output.values<float>(), (Floats{1.5F, 3}));
  expect_failure(NodeCase::reduction(floats(), {1}, {3}), tflite::Register_SUM(), "output's size");
}

TEST(TflmAdapter, NeverWritesPastAShortOutput) {
  NodeCase node = NodeCase::reduction(Tensor::of<float>({2, 2, 1}, {1, 2, 3, 4}), {2}, {2});
  expect_failure(node, tflite::Register_SUM(), "output's size");
  node = NodeCase::reduction(Tensor::of<float>({1, 2, 2}, {1, 2, 3, 4}), {2}, {1});
  node.constant_axes = false;
  node.output.bytes.resize(2 * sizeof(float));
  const bool ran = node.run(tflite::Register_SUM()) == Outcome::kRan;
  EXPECT_EQ(ran, tflm::kIsOldTflm);
  EXPECT_EQ(node.output.values<float>(), (Floats{ran ? 3.0F : 0, 0}));
  EXPECT_NE(node.log.find("output"), std::string::npos) << node.log;
}

TEST(TflmAdapter, FillsAPoolsStoredOutputAsTflmDoes) {
  for_each_seed(300, [](Random& random) {
    const int height = random.between(1, 24);
    const int width = random.between(1, 24);
    const int channels = random.spread_between(1, 40);
    const int window = random.between(1, min(height, width));
    const int stride = random.spread_between(1, 4);
    const auto outputs = [&](int size) {
      return random.between((size - window) / stride + 1, divide_up(size, stride));
    };
    std::vector<int8_t> values(height * width * channels);
    for (int8_t& value : values) value = static_cast<int8_t>(random.bits());
    NodeCase node = NodeCase::pool(Tensor::of<int8_t>({1, height, width, channels}, values), window,
                                   stride, {1, outputs(height), outputs(width), channels});

    tflite::PoolParams params = {};
    params.filter_height = params.filter_width = window;
    params.stride_height = params.stride_width = stride;
    params.quantized_activation_min = INT8_MIN;
    params.quantized_activation_max = INT8_MAX;
    const tflite::RuntimeShape in(4, node.inputs[0].dims.data());
    const tflite::RuntimeShape out(4, node.output.dims.data());
    std::vector<int8_t> expected(out.FlatSize());
    if (random.one_in(2)) {
      tflite::reference_integer_ops::MaxPool(params, in, values.data(), out, expected.data());
      ASSERT_EQ(node.run(tflite::Register_MAX_POOL_2D()), Outcome::kRan) << node.log;
    } else {
      tflite::reference_integer_ops::AveragePool(params, in, values.data(), out, expected.data());
      ASSERT_EQ(node.run(tflite::Register_AVERAGE_POOL_2D()), Outcome::kRan) << node.log;
    }
    EXPECT_EQ(node.output.values<int8_t>(), expected);
  });
}

TEST(TflmAdapter, L2PoolRewritesItsOutputsShape) {
  NodeCase node = NodeCase::pool(floats(), 2, 2, {1, 1, 1, 1});
  node.output.dims = {0, 0, 0, 0};
  ASSERT_EQ(node.run(tflite::Register_L2_POOL_2D()), Outcome::kRan);
  EXPECT_EQ(node.output.dims, (std::vector<int>{1, 1, 1, 1}));
  EXPECT_EQ(node.output.values<float>(), Floats{2.5F});
}

TEST(TflmAdapter, SingleTypePoolsTakeOnlyTheirType) {
  NodeCase node = NodeCase::pool(bytes(), 2, 2, {1, 1, 1, 1});
  ASSERT_EQ(node.run(tflite::Register_AVERAGE_POOL_2D_INT8()), Outcome::kRan);
  EXPECT_EQ(node.output.values<int8_t>()[0], 4);
  ASSERT_EQ(node.run(tflite::Register_MAX_POOL_2D_INT8()), Outcome::kRan);
  EXPECT_EQ(node.output.values<int8_t>()[0], 8);
  expect_failure(NodeCase::pool(floats(), 2, 2, {1, 1, 1, 1}), tflite::Register_MAX_POOL_2D_INT8(),
                 "another element type");
}

TEST(TflmAdapter, LogsAndReturnsAPoolsErrors) {
  const Registration pool = tflite::Register_MAX_POOL_2D();
  expect_failure(NodeCase::pool(floats(), 2, 0, {1, 1, 1, 1}), pool, "stride");
  expect_failure(NodeCase::pool(floats(), 3, 1, {1, 1, 1, 1}), pool, "larger than the input");
  expect_failure(NodeCase::pool(floats(), 1, 1, {1, 1, 1, 1}), pool, "output's shape");
  expect_failure(NodeCase::pool(floats(), 1, 1, {1, 3, 2, 1}), pool, "output's shape");
  expect_failure(NodeCase::pool(Tensor::of<float>({1}, {1}), 1, 1, {1}), pool, "rank 4");
  expect_failure(NodeCase::pool(Tensor::of<int32_t>({1, 1, 1, 1}, {1}), 1, 1, {1, 1, 1, 1}), pool,
                 "element type");
  expect_failure(NodeCase::reduction(floats(), {1}, {2}), pool, "number of inputs");

  NodeCase node = NodeCase::pool(bytes(), 2, 2, {1, 1, 1, 1});
  node.output.quantization.scale = -1;
  expect_failure(node, pool, "scale");
  node.output.type = Type::kUint8;
  expect_failure(node, pool, "different element types");
}

TEST(TflmAdapter, LogsAndReturnsAReductionsErrors) {
  const Registration sum = tflite::Register_SUM();
  NodeCase node = NodeCase::reduction(floats(), {4}, {4});
  expect_failure(node, sum, "axis is out of range");
  node.constant_axes = false;
  expect_failure(node, sum, "axis is out of range", Outcome::kFailedInEval);
  expect_failure(node, tflite::Register_REDUCE_ANY(), "must be bool");
  node.inputs[1].type = Type::kFloat32;
  expect_failure(node, sum, "int32 or int64");
  expect_failure(NodeCase::reduction(Tensor::of<float>(std::vector<int>(9, 1), {1}), {0}, {1}), sum,
                 "rank is above 8");
}

TEST(TflmResolver, AddsTheReductionsThatTflmLacks) {
  tflm::OpResolver<1> resolver;
  const tflite::MicroOpResolver& base = resolver;
  EXPECT_EQ(base.FindOp(tflite::BuiltinOperator_REDUCE_PROD), nullptr);
  ASSERT_EQ(resolver.AddMean(), kTfLiteOk);
  ASSERT_EQ(resolver.AddReduceProd(), kTfLiteOk);
  ASSERT_EQ(resolver.AddReduceAny(), kTfLiteOk);
  ASSERT_EQ(resolver.AddReduceMin(), kTfLiteOk);
  ASSERT_EQ(resolver.AddReduceAll(), kTfLiteOk);
  EXPECT_EQ(resolver.AddReduceAny(), kTfLiteError);
  EXPECT_NE(base.FindOp(tflite::BuiltinOperator_MEAN), nullptr);
  EXPECT_EQ(base.GetOpDataParser(tflite::BuiltinOperator_REDUCE_PROD), &tflite::ParseReducer);

  NodeCase node = NodeCase::reduction(floats(), {1, 2}, {1});
  ASSERT_EQ(node.run(*base.FindOp(tflite::BuiltinOperator_REDUCE_PROD)), Outcome::kRan);
  EXPECT_EQ(node.output.values<float>(), Floats{16});
}

// So slow that any tiles pay.
constexpr uint32_t kSlowCycles = 1 << 20;

class TflmFastMemory : public testing::Test {
  void TearDown() override { ASSERT_EQ(tflm::set_fast_memory({}), kTfLiteOk); }
};

TEST_F(TflmFastMemory, TilesGiveTheSameResults) {
  for_each_seed(600, [](Random& random) {
    std::vector<uint8_t> memory(random.spread_between(1, 8000));
    const Memory bank{memory.data(), memory.size()};
    const auto line = random.pick<uint32_t>({0, 32});
    MockDma dma(random.pick({Copying::kEager, Copying::kLate, Copying::kPoisoning}), {bank}, line,
                random);
    ASSERT_EQ(tflm::set_fast_memory({bank, dma.engine(), line, kSlowCycles}), kTfLiteOk);
    RandomNode made(random);
    made.check();
    EXPECT_TRUE(dma.is_idle());
    if (memory.size() >= 2000 && made.node.constant_axes) {
      EXPECT_GT(dma.bytes_copied(), made.expected.bytes.size());
    }
  });
}

TEST_F(TflmFastMemory, AFailedCopyFailsEval) {
  alignas(8) uint8_t memory[256];
  const Memory bank{memory, sizeof memory};
  Random random(1);
  MockDma dma(Copying::kLate, {bank}, 0, random);
  dma.reset(0);
  ASSERT_EQ(tflm::set_fast_memory({bank, dma.engine(), 0, kSlowCycles}), kTfLiteOk);
  expect_failure(NodeCase::pool(floats(), 1, 1, {1, 2, 2, 1}), tflite::Register_MAX_POOL_2D(),
                 "copy", Outcome::kFailedInEval);
}

TEST_F(TflmFastMemory, ABadDeclarationIsRefused) {
  uint8_t memory[64];
  EXPECT_EQ(tflm::set_fast_memory({{nullptr, 64}}), kTfLiteError);
  EXPECT_EQ(tflm::set_fast_memory({{memory, sizeof memory}, {}, 24}), kTfLiteError);
}

}  // namespace
}  // namespace tarn::test

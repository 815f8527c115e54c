#include "tflm/node_case.h"

#include <gtest/gtest.h>

#include "tarn/base/basics.h"
#include "tarn/pooling.h"
#include "tensorflow/lite/micro/kernels/kernel_runner.h"

namespace tarn::test {
namespace {

Shape shape_of(const std::vector<int>& dims) {
  Shape shape;
  for (const int dim : dims) shape.dims[shape.rank++] = dim;
  return shape;
}

std::vector<int> dims_of(const Shape& shape) { return {shape.dims, shape.dims + shape.rank}; }

Tensor zeros_like(const Tensor& input, const std::vector<int>& dims) {
  return {input.type, dims, std::vector<uint8_t>(shape_of(dims).count() * size_of(input.type)),
          input.quantization};
}

// A TfLiteIntArray is its length and then its values.
TfLiteIntArray* int_array(std::vector<int>& values) {
  values.insert(values.begin(), static_cast<int>(values.size()));
  return reinterpret_cast<TfLiteIntArray*>(values.data());
}

Quantization random_quantization(Random& random) {
  return {static_cast<float>(random.spread_real(0.01, 1)), random.between(0, 100)};
}

Tensor random_tensor(Type type, Random& random) {
  Tensor tensor = zeros_like({type, {}, {}}, {random.between(1, 2), random.between(1, 16),
                                              random.between(1, 16), random.spread_between(1, 80)});
  random.fill(tensor.bytes.data(), tensor.bytes.size());
  for (int32_t i = 0; i < shape_of(tensor.dims).count(); ++i) {
    // Small whole numbers add up alike in any order.
    if (type == Type::kFloat32) store<float>(tensor.bytes.data(), i, random.between(-9, 9));
    if (type == Type::kBool) tensor.bytes[i] &= 1;
  }
  tensor.quantization = random_quantization(random);
  return tensor;
}

void make_pool(RandomNode& made, Random& random) {
  const Type type = random.pick({Type::kFloat32, Type::kInt8, Type::kUint8, Type::kInt16});
  const Tensor input = random_tensor(type, random);
  PoolOptions options{random.between(1, 6), random.between(1, 6), random.between(1, 3),
                      random.between(1, 3), Padding::kSame};
  if (random.one_in(5)) options = {input.dims[1], input.dims[2]};
  options.activation = static_cast<Activation>(random.between(0, 3));
  options.input = input.quantization;
  options.output = random.one_in(4) ? random_quantization(random) : options.input;
  Shape shape;
  ASSERT_TRUE(pool_output_shape(shape_of(input.dims), options, &shape).ok());

  made.node = NodeCase::pool(input, 0, 0, dims_of(shape));
  made.node.output.quantization = options.output;
  made.node.window = {options.padding == Padding::kSame ? kTfLitePaddingSame : kTfLitePaddingValid,
                      options.stride_width,
                      options.stride_height,
                      options.window_width,
                      options.window_height,
                      static_cast<TfLiteFusedActivation>(options.activation),
                      {}};
  const Registration registrations[] = {tflite::Register_AVERAGE_POOL_2D(),
                                        tflite::Register_MAX_POOL_2D(),
                                        tflite::Register_L2_POOL_2D()};
  const int kind = random.between(0, 2);
  made.registration = registrations[kind];
  made.expected = made.node.output;
  ASSERT_TRUE(pool(static_cast<Pool>(kind), type, input.bytes.data(), shape_of(input.dims), options,
                   made.expected.bytes.data(), shape.count())
                  .ok());
}

void make_reduction(RandomNode& made, Random& random) {
  const auto kind = static_cast<Reduction>(random.between(0, 6));
  Type type = random.pick({Type::kInt8, Type::kUint8, Type::kInt16, Type::kInt32, Type::kInt64});
  if (kind < Reduction::kProduct && random.one_in(3)) type = Type::kFloat32;
  if (kind == Reduction::kProduct) type = random.pick({Type::kInt32, Type::kInt64});
  if (kind > Reduction::kProduct) type = Type::kBool;
  const Tensor input = random_tensor(type, random);
  ReduceOptions options{{}, random.one_in(2), input.quantization, random_quantization(random)};
  std::vector<int32_t> axes(random.between(0, 4));
  for (int32_t& axis : axes) options.axes.add(axis = random.between(-4, 3));
  Shape shape;
  ASSERT_TRUE(reduce_output_shape(shape_of(input.dims), options, &shape).ok());

  made.node = NodeCase::reduction(input, axes, dims_of(shape));
  made.node.output.quantization = options.output;
  made.node.constant_axes = !random.one_in(4);
  const Registration registrations[] = {
      tflite::Register_MEAN(),       tflite::Register_SUM(),         tflite::Register_REDUCE_MAX(),
      tflite::Register_REDUCE_MIN(), tflite::Register_REDUCE_PROD(), tflite::Register_REDUCE_ALL(),
      tflite::Register_REDUCE_ANY()};
  made.registration = registrations[static_cast<int>(kind)];
  made.expected = made.node.output;
  ASSERT_TRUE(reduce(kind, type, input.bytes.data(), shape_of(input.dims), options,
                     made.expected.bytes.data(), shape.count())
                  .ok());
}

}  // namespace

NodeCase NodeCase::pool(const Tensor& input, int window, int stride, const std::vector<int>& dims) {
  const TfLitePoolParams params{kTfLitePaddingValid, stride, stride, window, window,
                                kTfLiteActNone,      {}};
  return {{input}, zeros_like(input, dims), params, true, ""};
}

NodeCase NodeCase::reduction(const Tensor& input, const std::vector<int32_t>& axes,
                             const std::vector<int>& dims) {
  const Tensor axes_tensor = Tensor::of<int32_t>({static_cast<int>(axes.size())}, axes);
  return {{input, axes_tensor}, zeros_like(input, dims), {}, true, ""};
}

Outcome NodeCase::run(const Registration& registration) {
  constexpr TfLiteType kTypes[] = {kTfLiteFloat32, kTfLiteInt8,  kTfLiteUInt8, kTfLiteInt16,
                                   kTfLiteInt32,   kTfLiteInt64, kTfLiteBool};
  const int count = static_cast<int>(inputs.size()) + 1;
  std::vector<TfLiteTensor> tensors(count);
  std::vector<std::vector<int>> dims(count);
  std::vector<int> input_indices;
  std::vector<int> output_indices;
  for (int i = 0; i < count; ++i) {
    Tensor& tensor = i + 1 < count ? inputs[i] : output;
    (i + 1 < count ? input_indices : output_indices).push_back(i);
    tensors[i].type = kTypes[static_cast<int>(tensor.type)];
    tensors[i].dims = int_array(dims[i] = tensor.dims);
    tensors[i].data.data = tensor.bytes.data();
    tensors[i].bytes = tensor.bytes.size();
    tensors[i].params = {tensor.quantization.scale, tensor.quantization.zero_point};
    tensors[i].allocation_type = i == 1 && constant_axes ? kTfLiteMmapRo : kTfLiteArenaRw;
  }
  TfLiteReducerParams reducer = {};
  tflite::micro::KernelRunner runner(registration, tensors.data(), count, int_array(input_indices),
                                     int_array(output_indices),
                                     count == 2 ? static_cast<void*>(&window) : &reducer);
  testing::internal::CaptureStderr();
  Outcome outcome = Outcome::kFailedInPrepare;
  if (runner.InitAndPrepare() == kTfLiteOk) {
    outcome = runner.Invoke() == kTfLiteOk ? Outcome::kRan : Outcome::kFailedInEval;
  }
  log = testing::internal::GetCapturedStderr();
  EXPECT_TRUE(runner.ValidateTempBufferDeallocated());
  const TfLiteIntArray& final_dims = *tensors.back().dims;
  output.dims.assign(final_dims.data, final_dims.data + final_dims.size);
  return outcome;
}

RandomNode::RandomNode(Random& random) {
  (random.one_in(2) ? make_pool : make_reduction)(*this, random);
}

void RandomNode::check() {
  ASSERT_EQ(node.run(registration), Outcome::kRan) << node.log;
  if (expected.type != Type::kFloat32) {
    EXPECT_EQ(node.output.bytes, expected.bytes);
    return;
  }
  const std::vector<float> got = node.output.values<float>();
  const std::vector<float> wanted = expected.values<float>();
  for (size_t i = 0; i < got.size(); ++i) ASSERT_NEAR(got[i], wanted[i], 1e-5) << "at " << i;
}

}  // namespace tarn::test

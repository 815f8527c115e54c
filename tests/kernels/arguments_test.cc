// Calls of the model-free API that must be refused with the cause, and write nothing.
#include <cmath>

#include "support/expectation.h"
#include "tarn/pooling.h"
#include "tarn/reduction.h"

namespace tarn::test {
namespace {

// A sound call on int8 [1, 4, 4, 2], for a test to spoil.
class Arguments : public ::testing::Test {
 protected:
  static constexpr uint8_t kUntouched = 0x55;

  Arguments() {
    pool_options.window_height = pool_options.window_width = 2;
    pool_options.stride_height = pool_options.stride_width = 2;
    reduce_options.axes = {1};
  }

  Status call_pool(Pool kind = Pool::kAverage) {
    return pool(kind, type, input, shape, pool_options, output, capacity);
  }
  Status call_reduce(Reduction kind = Reduction::kMean) {
    return reduce(kind, type, input, shape, reduce_options, output, capacity);
  }
  Status call_search(int32_t axis = 1, Type index_type = Type::kInt32,
                     Extreme kind = Extreme::kMax) {
    return arg_extreme(kind, type, input, shape, axis, index_type, output, capacity);
  }

  ::testing::AssertionResult refused(const Status& status, const char* words,
                                     Code code = Code::kInvalidArgument) const {
    if (output_bytes != Bytes(output_bytes.size(), kUntouched)) {
      return ::testing::AssertionFailure() << "the output was written";
    }
    return failed_with(status, code, words);
  }

  void expect_all_refused(const char* words) {
    EXPECT_TRUE(refused(call_pool(), words));
    EXPECT_TRUE(refused(call_reduce(), words));
    EXPECT_TRUE(refused(call_search(), words));
  }

  Bytes input_bytes = Bytes(256, 1);
  Bytes output_bytes = Bytes(256, kUntouched);
  const void* input = input_bytes.data();
  void* output = output_bytes.data();
  Type type = Type::kInt8;
  Shape shape{1, 4, 4, 2};
  size_t capacity = 8;
  PoolOptions pool_options;
  ReduceOptions reduce_options;
};

TEST_F(Arguments, TheUnspoiledCallsSucceed) {
  EXPECT_TRUE(succeeded(call_pool()));
  EXPECT_TRUE(succeeded(call_reduce()));
  EXPECT_TRUE(succeeded(call_search()));
}

TEST_F(Arguments, NullInput) {
  input = nullptr;
  expect_all_refused("null");
}

TEST_F(Arguments, NullOutput) {
  output = nullptr;
  expect_all_refused("null");
  EXPECT_TRUE(refused(pool_output_shape(shape, pool_options, nullptr), "null"));
  EXPECT_TRUE(refused(reduce_output_shape(shape, reduce_options, nullptr), "null"));
}

TEST_F(Arguments, EmptyTensorsMayBeNull) {
  shape = {0, 4, 4, 2};
  input = output = nullptr;
  capacity = 0;
  EXPECT_TRUE(succeeded(call_pool()));
  EXPECT_TRUE(succeeded(call_reduce()));
  EXPECT_TRUE(succeeded(call_search()));
}

TEST_F(Arguments, OnlyTheInputOfAnEmptySumIsNull) {
  shape = {1, 0, 4, 2};
  input = nullptr;
  ASSERT_TRUE(succeeded(call_reduce(Reduction::kSum)));
  EXPECT_EQ(Bytes(output_bytes.begin(), output_bytes.begin() + 8), Bytes(8, 0));
}

TEST_F(Arguments, OutputOneElementTooSmall) {
  capacity = 7;
  expect_all_refused("room");
}

TEST_F(Arguments, InputOverlapsOutputByOneByte) {
  input = output_bytes.data() + 7;
  expect_all_refused("overlap");
}

TEST_F(Arguments, BadScratch) {
  for (const Memory scratch :
       {Memory{input_bytes.data() + 31, 8}, Memory{output, 1}, Memory{nullptr, 8}}) {
    pool_options.scratch = reduce_options.scratch = scratch;
    EXPECT_TRUE(refused(call_pool(), "overlap|null"));
    EXPECT_TRUE(refused(call_reduce(), "overlap|null"));
  }
}

TEST_F(Arguments, NegativeDimension) {
  shape = {1, 4, -4, 2};
  expect_all_refused("negative");
}

TEST_F(Arguments, TooManyElements) {
  for (const Shape& large : {Shape{65536, 65536, 65536, 65536}, Shape{1, 32768, 32768, 2},
                             Shape{0, INT32_MAX, INT32_MAX, 2}}) {
    shape = large;
    expect_all_refused("large");
  }
}

TEST_F(Arguments, TooManyBytes) {
  shape = {1, 16384, 16384, 2};
  type = Type::kFloat32;
  capacity = SIZE_MAX;
  expect_all_refused("large");
}

TEST_F(Arguments, RankOutOfRange) {
  for (const int32_t rank : {-1, 9, INT32_MAX}) {
    shape.rank = rank;
    expect_all_refused("rank");
  }
  shape = {4, 4, 2};
  EXPECT_TRUE(refused(call_pool(), "rank"));
}

TEST_F(Arguments, BadQuantization) {
  for (const Quantization bad : {Quantization{0, 0},
                                 {-1, 0},
                                 {NAN, 0},
                                 {INFINITY, 0},
                                 {1, 128},
                                 {1, -129},
                                 {1, INT32_MIN}}) {
    const char* cause = bad.zero_point == 0 ? "scale" : "zero point";
    for (const bool on_input : {true, false}) {
      pool_options.input = reduce_options.input = on_input ? bad : Quantization{};
      pool_options.output = reduce_options.output = on_input ? Quantization{} : bad;
      EXPECT_TRUE(refused(call_pool(), cause));
      EXPECT_TRUE(refused(call_reduce(), cause));
    }
  }
}

TEST_F(Arguments, FloatIgnoresQuantization) {
  type = Type::kFloat32;
  pool_options.input = reduce_options.output = {NAN, 1000};
  EXPECT_TRUE(succeeded(call_pool()));
  EXPECT_TRUE(succeeded(call_reduce()));
}

TEST_F(Arguments, BadWindowOrStride) {
  const std::pair<int32_t*, const char*> fields[] = {{&pool_options.window_height, "window"},
                                                     {&pool_options.window_width, "window"},
                                                     {&pool_options.stride_height, "stride"},
                                                     {&pool_options.stride_width, "stride"}};
  for (const auto& [field, cause] : fields) {
    for (const int32_t bad : {0, -1, INT32_MIN}) {
      *field = bad;
      EXPECT_TRUE(refused(call_pool(), cause));
    }
    *field = 2;
  }
}

TEST_F(Arguments, ValidWindowLargerThanTheInput) {
  for (const int32_t width : {5, INT32_MAX}) {
    pool_options.window_width = width;
    EXPECT_TRUE(refused(call_pool(), "window"));
  }
}

TEST_F(Arguments, UnknownEnumerators) {
  EXPECT_TRUE(refused(call_pool(static_cast<Pool>(3)), "kind"));
  EXPECT_TRUE(refused(call_reduce(static_cast<Reduction>(7)), "kind"));
  EXPECT_TRUE(refused(call_search(1, Type::kInt32, static_cast<Extreme>(2)), "kind"));
  pool_options.activation = static_cast<Activation>(4);
  EXPECT_TRUE(refused(call_pool(), "activation"));
  pool_options.padding = static_cast<Padding>(2);
  EXPECT_TRUE(refused(call_pool(), "padding"));
  type = static_cast<Type>(7);
  EXPECT_TRUE(refused(call_reduce(), "type"));
  EXPECT_TRUE(refused(call_search(), "type"));
}

TEST_F(Arguments, WrongTypeForTheOperation) {
  EXPECT_TRUE(refused(call_reduce(Reduction::kAll), "bool"));
  EXPECT_TRUE(refused(call_search(1, Type::kInt16), "int32"));
  type = Type::kBool;
  EXPECT_TRUE(refused(call_reduce(Reduction::kSum), "bool"));
  type = Type::kInt32;
  EXPECT_TRUE(refused(call_pool(), "type", Code::kUnsupported));
}

TEST_F(Arguments, AxisOutOfRange) {
  for (const int32_t axis : {4, -5, 7, 8, -8, -9, 32, INT32_MAX, INT32_MIN}) {
    reduce_options.axes = {1, axis};
    EXPECT_TRUE(refused(call_reduce(), "axis")) << axis;
    EXPECT_TRUE(refused(call_search(axis), "axis")) << axis;
  }
  reduce_options.axes = {(int64_t{1} << 32) + 1};
  EXPECT_TRUE(refused(call_reduce(), "axis"));
  shape = {};
  EXPECT_TRUE(refused(call_search(0), "axis"));
}

TEST_F(Arguments, SearchAlongAnEmptyAxis) {
  shape = {1, 0, 4, 2};
  EXPECT_TRUE(refused(call_search(), "empty"));
}

TEST(TypedCalls, TakeTheirTypesFromThePointers) {
  const float input[] = {1, 8, 3, 4};
  float result = 0;
  PoolOptions pool_options;
  pool_options.window_height = pool_options.window_width = 2;
  ASSERT_TRUE(succeeded(pool(Pool::kAverage, input, {1, 2, 2, 1}, pool_options, &result, 1)));
  EXPECT_EQ(result, 4);

  ReduceOptions reduce_options;
  reduce_options.axes = {0, -1};
  ASSERT_TRUE(succeeded(reduce(Reduction::kSum, input, {2, 2}, reduce_options, &result, 1)));
  EXPECT_EQ(result, 16);

  int64_t index = -1;
  ASSERT_TRUE(succeeded(arg_extreme(Extreme::kMax, input, {4}, 0, &index, 1)));
  EXPECT_EQ(index, 1);
}

TEST(Backends, RunFromTheFastestToThePortable) {
  size_t count = 0;
  while (backend_at(count) != nullptr) ++count;
  ASSERT_GT(count, 0U);
  EXPECT_EQ(backend_at(0), &fastest_backend());
  EXPECT_EQ(backend_at(count - 1), &portable_backend());
  EXPECT_STREQ(name_of(portable_backend()), "portable");
}

}  // namespace
}  // namespace tarn::test

// The interpreter's API: what it tells of a model, and how it answers misuse.
#include <algorithm>

#include "models/random_graph.h"
#include "models/schedules.h"
#include "support/random_tensors.h"
#include "tarn/inspect.h"

namespace tarn::test {
namespace {

::testing::AssertionResult is_misuse(const Status& status, const std::string& words) {
  return failed_with(status, Code::kInvalidArgument, words);
}

class ModelApi : public ::testing::Test {
 protected:
  Status load() {
    return interpreter.load(model.data(), model.size(), arena.data(), arena.size(), options);
  }

  Bytes output_bytes() const {
    const OutputTensor tensor = interpreter.output(0);
    const auto* data = static_cast<const uint8_t*>(tensor.data);
    return {data, data + tensor.bytes};
  }

  void expect_nothing_loaded() {
    EXPECT_EQ(interpreter.input_count(), 0U);
    EXPECT_EQ(interpreter.output_count(), 0U);
    EXPECT_EQ(interpreter.input(0).data, nullptr);
    EXPECT_EQ(interpreter.output(0).data, nullptr);
    EXPECT_EQ(interpreter.bytes_moved(), 0U);
    EXPECT_TRUE(is_misuse(interpreter.invoke(), "load"));
    EXPECT_TRUE(is_misuse(interpreter.set_input<void>(0, input.data(), input.size()), "load"));
    EXPECT_TRUE(is_misuse(interpreter.bind_input<void>(0, input.data(), input.size()), "load"));
    EXPECT_TRUE(is_misuse(interpreter.bind_output<void>(0, output.data(), output.size()), "load"));
  }

  void expect_a_right_inference() {
    ASSERT_TRUE(succeeded(interpreter.set_input<void>(0, input.data(), input.size())));
    ASSERT_TRUE(succeeded(interpreter.invoke()));
    EXPECT_TRUE(sample.outputs[0].is_met_by(output_bytes()));
  }

  Random random{0};
  ref::Graph graph = small_classifier(random);
  Sample sample{graph};
  Bytes model = serialize(file_of(graph));
  Bytes input = encode(sample.inputs[0]);
  Bytes output = Bytes(sample.outputs[0].bytes());
  Bytes arena = Bytes(100000);
  Options options;
  Interpreter interpreter;
};

TEST_F(ModelApi, DescribesItsTensors) {
  ASSERT_TRUE(succeeded(load()));
  const InputTensor in = interpreter.input(0);
  EXPECT_STREQ(in.name, "t0");
  EXPECT_EQ(in.type, Type::kInt8);
  EXPECT_TRUE(in.shape == Shape(1, 12, 8, 3));
  EXPECT_EQ(in.bytes, input.size());
  EXPECT_EQ(in.quantization.scale, sample.inputs[0].quantization.scale);
  EXPECT_EQ(in.quantization.zero_point, sample.inputs[0].quantization.zero_point);
  EXPECT_EQ(in.as<uint8_t>(), nullptr);

  const OutputTensor out = interpreter.output(0);
  EXPECT_EQ(out.quantization.scale, sample.outputs[0].tensor().quantization.scale);
  EXPECT_EQ(out.as<int8_t>(), out.data);
  EXPECT_EQ(out.as<float>(), nullptr);
}

TEST_F(ModelApi, TheInputCanBeWrittenInPlace) {
  ASSERT_TRUE(succeeded(load()));
  std::copy(input.begin(), input.end(), interpreter.input(0).as<int8_t>());
  ASSERT_TRUE(succeeded(interpreter.invoke()));
  EXPECT_TRUE(sample.outputs[0].is_met_by(output_bytes()));
}

// Callers read and write them through typed pointers.
TEST(ModelTensors, AreAlignedForTheirTypeWhereverTheMemoryIs) {
  for_each_seed(100, [](Random& random) {
    GraphBuilder g(random);
    const int bytes = g.input(ref::Type::kInt8, {random.between(1, 9), 3});
    const int floats = g.input(ref::Type::kFloat32, {1, 9, 3, 1});
    const ref::Graph mixed =
        g.finish({g.leaky_relu(bytes, 0.5F), g.convolution(floats, {3, 1}, 1),
                  g.node({ref::Op::kArgMax, {bytes, g.numbers({1})}}, {ref::Type::kInt64}),
                  g.numbers({7}, ref::Type::kInt64)});
    Settings settings = random_settings(random);
    settings.bind_inputs = settings.bind_outputs = false;
    Deployment deployment(serialize(file_of(mixed)), settings, random);
    ASSERT_TRUE(succeeded(deployment.load()));
    Interpreter& loaded = deployment.interpreter();
    EXPECT_EQ(reinterpret_cast<uintptr_t>(loaded.input(1).data) % alignof(float), 0U);
    EXPECT_EQ(reinterpret_cast<uintptr_t>(loaded.output(1).data) % alignof(float), 0U);
    EXPECT_EQ(reinterpret_cast<uintptr_t>(loaded.output(2).data) % alignof(int64_t), 0U);
    EXPECT_EQ(reinterpret_cast<uintptr_t>(loaded.output(3).data) % alignof(int64_t), 0U);
  });
}

TEST_F(ModelApi, NothingWorksBeforeALoad) { expect_nothing_loaded(); }

TEST_F(ModelApi, AFailedLoadLeavesItEmptyAndReady) {
  ASSERT_TRUE(succeeded(load()));
  ASSERT_TRUE(failed_with(interpreter.load(model.data(), 20, arena.data(), arena.size()),
                          Code::kInvalidModel));
  expect_nothing_loaded();
  ASSERT_TRUE(succeeded(load()));
  expect_a_right_inference();
}

TEST_F(ModelApi, NullMemories) {
  EXPECT_TRUE(
      is_misuse(interpreter.load(nullptr, model.size(), arena.data(), arena.size()), "null"));
  EXPECT_TRUE(
      is_misuse(interpreter.load(model.data(), model.size(), nullptr, arena.size()), "null"));
  options.fast_memory[2] = {nullptr, 100};
  EXPECT_TRUE(is_misuse(load(), "null"));
}

TEST_F(ModelApi, NoArenaAtAllIsTooSmall) {
  EXPECT_TRUE(
      failed_with(interpreter.load(model.data(), model.size(), nullptr, 0), Code::kArenaTooSmall));
  EXPECT_GT(interpreter.arena_bytes(), 0U);
}

TEST_F(ModelApi, OverlappingMemories) {
  std::copy(model.begin(), model.end(), arena.begin());
  EXPECT_TRUE(is_misuse(
      interpreter.load(arena.data(), model.size(), &arena[model.size() - 1], 50000), "overlap"));

  Bytes bank(200);
  options.fast_memory[0] = {bank.data(), 100};
  for (const Memory other :
       {Memory{&bank[99], 50}, Memory{&arena.back(), 1}, Memory{model.data(), 1}}) {
    options.fast_memory[1] = other;
    EXPECT_TRUE(is_misuse(load(), "overlap"));
  }
  options.fast_memory[1] = {&bank[100], 100};
  EXPECT_TRUE(succeeded(load()));
}

TEST_F(ModelApi, BadOptions) {
  options.plan = static_cast<Plan>(3);
  EXPECT_TRUE(is_misuse(load(), "plan"));
  options = {};
  options.cache_line_bytes = 24;
  EXPECT_TRUE(is_misuse(load(), "power of two"));
  options = {};
  options.copy_engine.start = [](void*, const Copy&) { return true; };
  EXPECT_TRUE(is_misuse(load(), "wait"));
}

TEST_F(ModelApi, BadIndices) {
  ASSERT_TRUE(succeeded(load()));
  for (const size_t index : {size_t{1}, SIZE_MAX / 2 + 1, SIZE_MAX}) {
    EXPECT_EQ(interpreter.input(index).data, nullptr);
    EXPECT_EQ(interpreter.output(index).data, nullptr);
    EXPECT_TRUE(is_misuse(interpreter.set_input<void>(index, input.data(), input.size()), "index"));
    EXPECT_TRUE(
        is_misuse(interpreter.bind_input<void>(index, input.data(), input.size()), "index"));
    EXPECT_TRUE(
        is_misuse(interpreter.bind_output<void>(index, output.data(), output.size()), "index"));
  }
}

TEST_F(ModelApi, AnInputOfTheWrongSizeIsRefusedWithTheRightOne) {
  ASSERT_TRUE(succeeded(load()));
  for (const size_t bytes : {size_t{0}, input.size() - 1, input.size() + 1}) {
    EXPECT_TRUE(is_misuse(interpreter.set_input<void>(0, input.data(), bytes),
                          std::to_string(input.size())));
  }
  EXPECT_TRUE(is_misuse(interpreter.set_input<void>(0, nullptr, input.size()), "null"));
  expect_a_right_inference();
}

TEST_F(ModelApi, BindingNeedsItsOption) {
  ASSERT_TRUE(succeeded(load()));
  EXPECT_TRUE(
      is_misuse(interpreter.bind_input<void>(0, input.data(), input.size()), "bind_inputs"));
  EXPECT_TRUE(
      is_misuse(interpreter.bind_output<void>(0, output.data(), output.size()), "bind_outputs"));
}

TEST_F(ModelApi, BoundTensorsMustAllBeBound) {
  options.bind_inputs = options.bind_outputs = true;
  ASSERT_TRUE(succeeded(load()));
  EXPECT_EQ(interpreter.input(0).data, nullptr);
  EXPECT_EQ(interpreter.output(0).data, nullptr);
  EXPECT_TRUE(is_misuse(interpreter.set_input<void>(0, input.data(), input.size()), "bind"));
  EXPECT_TRUE(is_misuse(interpreter.invoke(), "bound"));
  ASSERT_TRUE(succeeded(interpreter.bind_input<void>(0, input.data(), input.size())));
  EXPECT_TRUE(is_misuse(interpreter.invoke(), "bound"));
  ASSERT_TRUE(succeeded(interpreter.bind_output<void>(0, output.data(), output.size())));
  for (int inference = 0; inference < 2; ++inference) {
    std::fill(output.begin(), output.end(), 0);
    ASSERT_TRUE(succeeded(interpreter.invoke()));
    EXPECT_TRUE(sample.outputs[0].is_met_by(output));
  }
}

TEST_F(ModelApi, BadBindings) {
  options.bind_inputs = options.bind_outputs = true;
  ASSERT_TRUE(succeeded(load()));
  EXPECT_TRUE(is_misuse(interpreter.bind_input<void>(0, nullptr, input.size()), "null"));
  EXPECT_TRUE(
      is_misuse(interpreter.bind_input<void>(0, input.data(), 1), std::to_string(input.size())));
  EXPECT_TRUE(
      is_misuse(interpreter.bind_output<void>(0, output.data(), 1), std::to_string(output.size())));
  EXPECT_TRUE(is_misuse(interpreter.bind_input<void>(0, arena.data(), input.size()), "overlap"));
  EXPECT_TRUE(is_misuse(interpreter.bind_output<void>(0, &arena[200], output.size()), "overlap"));
  EXPECT_TRUE(is_misuse(interpreter.bind_output<void>(0, model.data(), output.size()), "overlap"));

  ASSERT_TRUE(succeeded(interpreter.bind_input<void>(0, input.data(), input.size())));
  const Status bound = interpreter.bind_output<void>(0, input.data(), output.size());
  EXPECT_TRUE(is_misuse(bound.ok() ? interpreter.invoke() : bound, "overlap"));
}

TEST_F(ModelApi, ARowFedInputOnlyComesThroughTheCallback) {
  options.row_fed = true;
  ASSERT_TRUE(succeeded(load()));
  EXPECT_EQ(interpreter.input(0).data, nullptr);
  EXPECT_EQ(interpreter.input(0).bytes, input.size());
  EXPECT_TRUE(is_misuse(interpreter.set_input<void>(0, input.data(), input.size()), "row"));
  EXPECT_TRUE(is_misuse(interpreter.invoke(), "feed_row"));
}

TEST(ModelFedAxes, MayChangeBetweenInferencesButMustGiveTheStoredShape) {
  Random random(0);
  GraphBuilder g(random);
  const int values = g.input(ref::Type::kInt32, {4, 4, 3});
  const int axis = g.input(integer_tensor({ref::Type::kInt32}, {1}, {0}));
  ref::Graph graph = g.finish({g.node({ref::Op::kSum, {values, axis}}, {ref::Type::kInt32}),
                               g.node({ref::Op::kArgMax, {values, axis}}, {ref::Type::kInt32})});
  Deployment deployment(serialize(file_of(graph)), {}, random);
  ASSERT_TRUE(succeeded(deployment.load()));
  for (const int good : {0, 1, -3}) {
    graph.tensors[axis].integers = {good};
    Sample sample(graph);
    deployment.check(sample);
    for (const int bad : {2, 3, -4, INT32_MIN}) {
      sample.inputs[1].integers = {bad};
      EXPECT_TRUE(failed_with(deployment.infer(sample), Code::kInvalidInput, "axes|axis")) << bad;
    }
  }
}

TEST_F(ModelApi, APointerToAnotherElementTypeIsRefused) {
  std::vector<int8_t> signed_input(input.begin(), input.end());
  std::vector<float> floats(output.size());
  ASSERT_TRUE(succeeded(load()));
  EXPECT_TRUE(
      is_misuse(interpreter.set_input(0, input.data(), input.size()), "int8, but got uint8"));
  EXPECT_TRUE(succeeded(interpreter.set_input(0, signed_input.data(), input.size())));
  const uint8_t picture[12][8][3] = {};
  EXPECT_TRUE(is_misuse(interpreter.set_input(0, picture, sizeof picture), "uint8"));
  const int8_t signed_picture[12][8][3] = {};
  EXPECT_TRUE(succeeded(interpreter.set_input(0, signed_picture, sizeof signed_picture)));
  const std::string text(input.begin(), input.end());
  EXPECT_TRUE(succeeded(interpreter.set_input(0, text.data(), text.size())));

  options.bind_inputs = options.bind_outputs = true;
  ASSERT_TRUE(succeeded(load()));
  EXPECT_TRUE(is_misuse(interpreter.bind_input(0, input.data(), input.size()), "uint8"));
  EXPECT_TRUE(succeeded(interpreter.bind_input(0, signed_input.data(), input.size())));
  EXPECT_TRUE(is_misuse(interpreter.bind_output(0, floats.data(), output.size()), "float32"));
}

TEST_F(ModelApi, NoMemoryMayOverlapTheInterpreter) {
  EXPECT_TRUE(is_misuse(interpreter.load(model.data(), model.size(), &interpreter, 50), "overlap"));
  options.fast_memory[0] = {&interpreter, 50};
  EXPECT_TRUE(is_misuse(load(), "overlap"));
  options = {};
  options.bind_outputs = true;
  ASSERT_TRUE(succeeded(load()));
  EXPECT_TRUE(is_misuse(interpreter.bind_output<void>(0, &interpreter, output.size()), "overlap"));
}

TEST_F(ModelApi, CallsFromItsOwnCallbackAreRefusedAndDoNoHarm) {
  ASSERT_TRUE(succeeded(load()));
  ASSERT_TRUE(succeeded(interpreter.set_input<void>(0, input.data(), input.size())));
  int calls = 0;
  std::function<void()> misuse = [&] {
    ++calls;
    EXPECT_TRUE(is_misuse(load(), "callback"));
    EXPECT_TRUE(is_misuse(interpreter.invoke(), "callback"));
    EXPECT_TRUE(is_misuse(interpreter.set_input<void>(0, input.data(), input.size()), "callback"));
    EXPECT_TRUE(is_misuse(interpreter.bind_output<void>(0, nullptr, 0), "callback"));
  };
  Callbacks callbacks;
  callbacks.context = &misuse;
  callbacks.keep_going = [](void* call) { return (*static_cast<decltype(misuse)*>(call))(), true; };
  ASSERT_TRUE(succeeded(interpreter.invoke(callbacks)));
  EXPECT_GT(calls, 1);
  EXPECT_TRUE(sample.outputs[0].is_met_by(output_bytes()));
  expect_a_right_inference();
}

TEST_F(ModelApi, InspectChecksItsArguments) {
  ModelReport report;
  const auto inspect_in = [&](Memory workspace, ModelReport* result) {
    return inspect(model.data(), model.size(), workspace, kMaxBytes, options, result);
  };
  EXPECT_TRUE(is_misuse(inspect_in({arena.data(), arena.size()}, nullptr), "report"));
  EXPECT_TRUE(is_misuse(inspect_in({arena.data(), 127}, &report), "workspace"));
  EXPECT_TRUE(is_misuse(inspect_in({model.data(), model.size()}, &report), "overlap"));
  options.extra_output_count = 1;
  EXPECT_TRUE(is_misuse(inspect_in({arena.data(), arena.size()}, &report), "null"));
}

TEST_F(ModelApi, EachInterpreterHoldsItsOwnMessage) {
  ASSERT_TRUE(succeeded(load()));
  const Status first = interpreter.set_input<void>(0, input.data(), 17);
  const std::string message = first.message();
  Interpreter other;
  Bytes other_arena(10);
  EXPECT_FALSE(other.load(model.data(), model.size(), other_arena.data(), other_arena.size()).ok());
  EXPECT_EQ(first.message(), message);
}

}  // namespace
}  // namespace tarn::test

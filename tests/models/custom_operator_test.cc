// Operators of the caller's own, and extra outputs.
#include "tarn/custom_operator.h"

#include <cstring>
#include <numeric>

#include "models/random_graph.h"
#include "models/schedules.h"
#include "reference/evaluate.h"
#include "tarn/operators.h"

namespace tarn::test {
namespace {

constexpr int32_t kCustomCode = 32;
constexpr int32_t kAtan2Code = 156;
constexpr size_t kArenaBytes = 20000;

// Takes any int8 tensors. Output i is as long as input i, and holds its values plus the sum of all.
struct Totals {
  size_t input_count;
  size_t output_count;
  size_t bytes[kMaxCustomTensors];
};

Status prepare_totals(void* /*context*/, CustomSetup& setup) {
  auto& totals = *static_cast<Totals*>(setup.params);
  totals.input_count = setup.input_count;
  totals.output_count = setup.output_count;
  for (size_t i = 0; i < setup.input_count; ++i) {
    if (setup.inputs[i].type != Type::kInt8) return {Code::kUnsupported, "it takes 100% int8"};
    totals.bytes[i] = setup.inputs[i].bytes;
  }
  for (size_t i = 0; i < setup.output_count; ++i) setup.outputs[i].shape = setup.inputs[i].shape;
  setup.scratch_bytes = sizeof(int64_t);
  return {};
}

Status run_totals(void* context, const CustomCall& call) {
  if (context != nullptr) return {Code::kInvalidInput, "the sensor is off"};
  const auto& totals = *static_cast<const Totals*>(call.params);
  auto& sum = *static_cast<int64_t*>(call.scratch) = 0;
  for (size_t i = 0; i < totals.input_count; ++i) {
    const auto* values = static_cast<const int8_t*>(call.inputs[i]);
    sum = std::accumulate(values, values + totals.bytes[i], sum);
  }
  for (size_t i = 0; i < totals.output_count; ++i) {
    for (size_t k = 0; k < totals.bytes[i]; ++k) {
      static_cast<int32_t*>(call.outputs[i])[k] =
          static_cast<int32_t>(static_cast<const int8_t*>(call.inputs[i])[k] + sum);
    }
  }
  return {};
}

constexpr CustomOperator kTotals{"Totals", prepare_totals, run_totals};

// Input i has 2 i + 3 elements of the value i + 1, and every third is a constant.
ModelFile totals_model(int inputs, int outputs) {
  ModelFile file;
  file.codes = {{kCustomCode, "Totals"}};
  file.buffers.emplace_back();
  FileOperator op;
  for (int i = 0; i < inputs + outputs; ++i) {
    FileTensor tensor;
    tensor.type = file_type_of(i < inputs ? ref::Type::kInt8 : ref::Type::kInt32);
    tensor.shape = {i < inputs ? 2 * i + 3 : 1};
    if (i >= inputs) {
      tensor.signature = {-1};
      file.outputs.push_back(i);
    } else if (i % 3 == 1) {
      tensor.buffer = file.buffers.size();
      file.buffers.emplace_back(tensor.shape[0], i + 1);
    } else {
      file.inputs.push_back(i);
    }
    (i < inputs ? op.inputs : op.outputs).push_back(i);
    file.tensors.push_back(tensor);
  }
  file.operators = {op};
  return file;
}

struct Device {
  Bytes model;
  Bytes arena = Bytes(kArenaBytes, 0xA5);
  Interpreter interpreter;

  Status load(const ModelFile& file, const Options& options) {
    model = serialize(file);
    return interpreter.load(model.data(), model.size(), arena.data(), arena.size(), options);
  }
};

Options with(const CustomOperator& custom) {
  Options options;
  options.operators = &custom;
  options.operator_count = 1;
  return options;
}

TEST(CustomOperator, AndFastMemoryMustBeAmongNamedOperators) {
  const Bytes model = serialize(totals_model(1, 1));
  Bytes arena(kArenaBytes);
  Bytes bank(1000);
  Options options = with(kTotals);
  options.fast_memory[0] = {bank.data(), bank.size()};
  const NamedOperator* const names[] = {&op::kFastMemory, &op::kCustom};
  Interpreter interpreter;
  const auto load = [&](OperatorList list) {
    return interpreter.load_using(list, model.data(), model.size(), arena.data(), arena.size(),
                                  options);
  };
  EXPECT_NE(std::strstr(load({names, 1}).message(), "needs tarn::op::kCustom"), nullptr);
  EXPECT_NE(std::strstr(load({names + 1, 1}).message(), "needs tarn::op::kFastMemory"), nullptr);
  ASSERT_TRUE(succeeded(load(names)));
  std::memset(interpreter.input(0).data, 1, 3);
  ASSERT_TRUE(succeeded(interpreter.invoke()));
  EXPECT_EQ(interpreter.output(0).as<int32_t>()[2], 4);
}

TEST(CustomOperator, HasAnyNumberOfInputsAndOutputs) {
  for (int inputs = 1; inputs <= static_cast<int>(kMaxCustomTensors); ++inputs) {
    for (int outputs = 1; outputs <= inputs; ++outputs) {
      SCOPED_TRACE(std::to_string(inputs) + " to " + std::to_string(outputs));
      const ModelFile file = totals_model(inputs, outputs);
      Options options = with(kTotals);
      options.plan = outputs % 2 == 0 ? Plan::kSpeed : Plan::kMemory;
      Device device;
      ASSERT_TRUE(succeeded(device.load(file, options)));
      for (size_t i = 0; i < file.inputs.size(); ++i) {
        const InputTensor input = device.interpreter.input(i);
        std::memset(input.data, file.inputs[i] + 1, input.bytes);
      }
      ASSERT_TRUE(succeeded(device.interpreter.invoke()));
      int sum = 0;
      for (int i = 0; i < inputs; ++i) sum += (2 * i + 3) * (i + 1);
      for (int i = 0; i < outputs; ++i) {
        const OutputTensor output = device.interpreter.output(i);
        const auto* values = output.as<int32_t>();
        EXPECT_EQ(std::vector<int32_t>(values, values + output.shape.count()),
                  std::vector<int32_t>(2 * i + 3, i + 1 + sum));
      }
    }
  }
}

TEST(CustomOperator, StandsInForABuiltinOne) {
  ModelFile file = totals_model(2, 1);
  file.codes = {{kAtan2Code}};
  Device device;
  EXPECT_TRUE(failed_with(device.load(file, with(kTotals)), Code::kUnsupported, "(ATAN2)"));
  const CustomOperator atan2{nullptr, prepare_totals, run_totals, nullptr, kAtan2Code};
  EXPECT_TRUE(succeeded(device.load(file, with(atan2))));
}

TEST(CustomOperator, ItsFailuresNameIt) {
  ModelFile file = totals_model(2, 1);
  Device device;
  EXPECT_TRUE(failed_with(device.load(file, {}), Code::kUnsupported, "Options::operators"));
  EXPECT_TRUE(
      failed_with(device.load(file, with({"Totals"})), Code::kUnsupported, "lacks prepare"));
  EXPECT_TRUE(
      failed_with(device.load(totals_model(9, 1), with(kTotals)), Code::kInvalidModel, "9 inputs"));

  const CustomOperator failing{"Totals", prepare_totals, run_totals, &device};
  ASSERT_TRUE(succeeded(device.load(file, with(failing))));
  EXPECT_TRUE(failed_with(device.interpreter.invoke(), Code::kInvalidInput,
                          "operator 0: the sensor is off"));

  file.tensors[0].type = file_type_of(ref::Type::kUint8);
  EXPECT_TRUE(failed_with(device.load(file, with(kTotals)), Code::kUnsupported,
                          "operator 0 (CUSTOM 'Totals'): it takes 100% int8"));
}

TEST(CustomOperator, IsHeldToTheLimits) {
  Device device;
  EXPECT_TRUE(
      failed_with(device.load(totals_model(2, 9), with(kTotals)), Code::kUnsupported, "9 outputs"));
  CustomOperator greedy = kTotals;
  greedy.prepare = [](void*, CustomSetup& setup) {
    return setup.scratch_bytes = SIZE_MAX, Status{};
  };
  EXPECT_TRUE(
      failed_with(device.load(totals_model(2, 1), with(greedy)), Code::kUnsupported, "scratch"));
  greedy.prepare = [](void*, CustomSetup& setup) { return setup.outputs->shape = {-1}, Status{}; };
  EXPECT_TRUE(
      failed_with(device.load(totals_model(2, 1), with(greedy)), Code::kUnsupported, "shapes"));
}

TEST(CustomOperator, WritesAVariableOnlyAsItsLastOutput) {
  for (const int output : {0, 1}) {
    ModelFile file = totals_model(2, 2);
    FileTensor& variable = file.tensors[2 + output];
    variable.is_variable = true;
    variable.shape = file.tensors[output].shape;
    variable.signature = {};
    Device device;
    const Status status = device.load(file, with(kTotals));
    if (output == 0) {
      EXPECT_TRUE(failed_with(status, Code::kUnsupported, "may be a variable"));
      continue;
    }
    ASSERT_TRUE(succeeded(status));
    std::memset(device.interpreter.input(0).data, 1, 3);
    ASSERT_TRUE(succeeded(device.interpreter.invoke()));
    EXPECT_EQ(device.interpreter.output(0).as<int32_t>()[2], 14);
    EXPECT_EQ(device.interpreter.output(1).as<int32_t>()[4], 15);
  }
}

TEST(ExtraOutputs, AreAnyTensorsInEveryPlan) {
  for_each_seed(40, [](Random& random) {
    ref::Graph graph = random_graph(random);
    ref::evaluate(graph);
    const int32_t wanted[] = {random.pick_from(graph.nodes).output, graph.inputs[0]};
    Options options;
    options.plan = random.pick({Plan::kSpeed, Plan::kMemory});
    options.extra_outputs = wanted;
    options.extra_output_count = 2;
    Device device;
    device.arena.resize(4 << 20);
    ASSERT_TRUE(succeeded(device.load(file_of(graph), options)));
    for (size_t i = 0; i < graph.inputs.size(); ++i) {
      const Bytes input = encode(graph.tensors[graph.inputs[i]]);
      ASSERT_TRUE(succeeded(device.interpreter.set_input<void>(i, input.data(), input.size())));
    }
    ASSERT_TRUE(succeeded(device.interpreter.invoke()));
    ASSERT_EQ(device.interpreter.output_count(), graph.outputs.size() + 2);
    for (size_t i = 0; i < 2; ++i) {
      const OutputTensor output = device.interpreter.output(graph.outputs.size() + i);
      const auto* bytes = static_cast<const uint8_t*>(output.data);
      EXPECT_TRUE(Expectation(graph.tensors[wanted[i]]).is_met_by({bytes, bytes + output.bytes}));
    }
  });
}

TEST(ExtraOutputs, MustExist) {
  const int32_t missing = 99;
  Options options = with(kTotals);
  options.extra_output_count = 1;
  Device device;
  EXPECT_TRUE(
      failed_with(device.load(totals_model(2, 1), options), Code::kInvalidArgument, "null"));
  options.extra_outputs = &missing;
  EXPECT_TRUE(failed_with(device.load(totals_model(2, 1), options), Code::kInvalidArgument,
                          "extra output 0: tensor index 99 is out of range"));
}

}  // namespace
}  // namespace tarn::test

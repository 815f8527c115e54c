// Models with one known fault each are refused, with the cause.
#include <algorithm>
#include <cmath>

#include "models/random_graph.h"
#include "models/schedules.h"
#include "support/random_tensors.h"
#include "support/trace.h"

namespace tarn::test {
namespace {

constexpr size_t kArenaBytes = 100000;
constexpr int32_t kCustomCode = 32;

struct Fault {
  const char* name;
  const char* cause;  // Words of which the message must have one.
  void (*apply)(ModelFile&);
};

void expect_refused(const Bytes& model, const char* cause) {
  Random random(0);
  Deployment deployment(model, {}, random);
  const Status status = deployment.load(kArenaBytes);
  EXPECT_TRUE(status.code() == Code::kInvalidModel || status.code() == Code::kUnsupported)
      << "the code is " << static_cast<int>(status.code()) << ": " << status.message();
  EXPECT_TRUE(mentions(status, cause));
  EXPECT_EQ(deployment.interpreter().input_count(), 0U);
}

void check_faults(const ref::Graph& graph, std::initializer_list<Fault> faults) {
  Random random(0);
  check_graph(graph, random);  // Without a fault it runs.
  for (const Fault& fault : faults) {
    const Trace trace(fault.name);
    ModelFile file = file_of(graph);
    fault.apply(file);
    expect_refused(serialize(file), fault.cause);
  }
}

FileOperator& only(ModelFile& file) { return file.operators[0]; }
FileTensor& input(ModelFile& file, int index = 0) { return file.tensors[only(file).inputs[index]]; }
FileTensor& output(ModelFile& file) { return file.tensors[only(file).outputs[0]]; }

ref::Graph pool_graph() {
  Random random(0);
  GraphBuilder g(random);
  return g.finish(
      {g.pool(ref::Op::kAveragePool, g.input(ref::Type::kInt8, {1, 4, 4, 2}), {2, 2, 2, 2})});
}

TEST(ModelRefusal, FaultyPoolOptions) {
  enum { kPadding, kStrideWidth, kStrideHeight, kWidth, kHeight, kActivation };
  check_faults(
      pool_graph(),
      {{"zero stride", "stride", [](ModelFile& f) { only(f).options[kStrideHeight] = 0; }},
       {"negative stride", "stride", [](ModelFile& f) { only(f).options[kStrideWidth] = -2; }},
       {"negative window", "window|filter", [](ModelFile& f) { only(f).options[kWidth] = -2; }},
       {"window past the input", "window|filter",
        [](ModelFile& f) { only(f).options[kHeight] = 5; }},
       {"unknown padding", "padding", [](ModelFile& f) { only(f).options[kPadding] = int8_t{7}; }},
       {"unknown activation", "activation",
        [](ModelFile& f) { only(f).options[kActivation] = int8_t{-9}; }},
       {"no options", "option", [](ModelFile& f) { only(f).options_type = 0; }},
       {"another operator's options", "option", [](ModelFile& f) { only(f).options_type = 1; }}});
}

TEST(ModelRefusal, FaultyWiring) {
  check_faults(
      pool_graph(),
      {{"no input", "input", [](ModelFile& f) { only(f).inputs.clear(); }},
       {"absent input", "input|index", [](ModelFile& f) { only(f).inputs = {-1}; }},
       {"too many inputs", "input",
        [](ModelFile& f) {
          only(f).inputs = {0, 0, 0, 0, 0};
        }},
       {"no output", "output", [](ModelFile& f) { only(f).outputs.clear(); }},
       {"input index past the end", "index", [](ModelFile& f) { only(f).inputs = {2}; }},
       {"output index past the end", "index", [](ModelFile& f) { only(f).outputs = {2}; }},
       {"output is its own input", "writ", [](ModelFile& f) { only(f).outputs = only(f).inputs; }},
       {"reads its own output", "writ", [](ModelFile& f) { only(f).inputs = only(f).outputs; }},
       {"written twice", "writ",
        [](ModelFile& f) { f.operators.resize(2, FileOperator(only(f))); }},
       {"output never written", "writ", [](ModelFile& f) { f.operators.clear(); }},
       {"opcode index past the end", "opcode|operator code",
        [](ModelFile& f) { only(f).code_index = 1; }},
       {"model input past the end", "index", [](ModelFile& f) { f.inputs = {2}; }},
       {"model output below zero", "index", [](ModelFile& f) { f.outputs = {-1}; }},
       {"no model output", "output", [](ModelFile& f) { f.outputs.clear(); }},
       {"no subgraph", "graph", [](ModelFile& f) { f.has_subgraph = false; }},
       {"another schema", "version", [](ModelFile& f) { f.version = 4; }}});
}

TEST(ModelRefusal, FaultyTensors) {
  constexpr int8_t kFloat32 = 0;
  constexpr int8_t kString = 5;
  check_faults(
      pool_graph(),
      {{"output too small", "shape", [](ModelFile& f) { output(f).shape[2] = 1; }},
       {"output's type differs", "type", [](ModelFile& f) { output(f).type = kFloat32; }},
       {"strings", "string", [](ModelFile& f) { input(f).type = output(f).type = kString; }},
       {"unknown type", "type", [](ModelFile& f) { input(f).type = -3; }},
       {"rank two input", "rank",
        [](ModelFile& f) {
          input(f).shape = {4, 8};
        }},
       {"rank nine input", "rank", [](ModelFile& f) { input(f).shape.resize(9, 1); }},
       {"negative dimension", "dimension", [](ModelFile& f) { input(f).shape[1] = -4; }},
       {"size overflows", "large", [](ModelFile& f) { input(f).shape.assign(4, 65536); }},
       {"buffer index past the end", "buffer", [](ModelFile& f) { input(f).buffer = 1; }},
       {"zero scale", "scale", [](ModelFile& f) { input(f).scales = {0}; }},
       {"NaN scale", "scale", [](ModelFile& f) { output(f).scales = {NAN}; }},
       {"a scale for each channel", "scale",
        [](ModelFile& f) {
          input(f).scales = {1, 2};
        }},
       {"zero point outside the type", "zero point",
        [](ModelFile& f) { input(f).zero_points = {int64_t{1} << 32}; }}});
}

TEST(ModelRefusal, FaultyReductions) {
  Random random(0);
  GraphBuilder g(random);
  check_faults(
      g.finish({g.mean(g.input(ref::Type::kInt8, {1, 4, 4, 2}), {1, 2})}),
      {{"axes longer than their buffer", "buffer", [](ModelFile& f) { input(f, 1).shape = {3}; }},
       {"float axes", "axes|axis", [](ModelFile& f) { input(f, 1).type = 0; }},
       {"axis past the rank", "axes|axis",
        [](ModelFile& f) { f.buffers[input(f, 1).buffer][0] = 4; }},
       {"output too small", "shape",
        [](ModelFile& f) {
          output(f).shape = {1, 1};
        }},
       {"no axes", "input", [](ModelFile& f) { only(f).inputs.pop_back(); }}});
}

TEST(ModelRefusal, FaultyConvolutions) {
  enum { kDilationWidth = 4 };
  Random random(0);
  GraphBuilder g(random);
  const int x = g.input(ref::Type::kInt8, {1, 4, 4, 2});
  const int weights = g.constant(uniform_tensor({ref::Type::kInt8, {0.01F}}, {3, 2, 2, 2}, random));
  const int bias = g.numbers({1, 2, 3});
  check_faults(
      g.finish({g.calibrated_node({ref::Op::kConvolution, {x, weights, bias}, {2, 2}})}),
      {{"zero dilation", "dilation", [](ModelFile& f) { only(f).options[kDilationWidth] = 0; }},
       {"weights of another depth", "channel|weights", [](ModelFile& f) { input(f).shape[3] = 5; }},
       {"weights of rank three", "rank",
        [](ModelFile& f) {
          input(f, 1).shape = {3, 4, 2};
        }},
       {"too few scales", "scale",
        [](ModelFile& f) {
          input(f, 1).scales = {1, 1};
        }},
       {"no scale", "scale", [](ModelFile& f) { input(f, 1).scales.clear(); }},
       {"weights with a zero point", "zero point",
        [](ModelFile& f) { input(f, 1).zero_points = {3}; }},
       {"too short a bias", "bias", [](ModelFile& f) { input(f, 2).shape = {2}; }},
       {"float bias", "bias", [](ModelFile& f) { input(f, 2).type = 0; }}});
}

TEST(ModelRefusal, ShapesThatDoNotFit) {
  Random random(0);
  GraphBuilder sum(random);
  const int a = sum.input(ref::Type::kFloat32, {4, 3});
  check_faults(sum.finish({sum.binary(ref::Op::kAdd, a, sum.input(ref::Type::kFloat32, {3}))}),
               {{"no broadcast", "broadcast", [](ModelFile& f) { input(f, 1).shape = {2}; }}});
  GraphBuilder flat(random);
  check_faults(flat.finish({flat.reshape(flat.input(ref::Type::kFloat32, {4, 3}), {6, -1})}),
               {{"other count", "can't be reshaped", [](ModelFile& f) { input(f).shape = {13}; }}});
}

// The memory ends at a guard page, so a look past a short file's end would fault.
TEST(ModelRefusal, FilesThatAreNoModelAtEveryLength) {
  for (const std::string text :
       {"version https://git-lfs.github.com/spec/v1", "\xEF\xBB\xBF \n\n\n\n\n\n<html>",
        "PK\3\4 metadata.json", "uint8_t model[] = {0x1c", "\x08\x07\x12\x07pytorch",
        "\1\2\3\4\5TFL3"}) {
    for (size_t length = 0; length <= text.size(); ++length) {
      expect_refused({text.begin(), text.begin() + length}, "expected a .tflite model");
    }
  }
}

TEST(ModelRefusal, ASizePastTheLimitIsRefusedBeforeAnythingIsRead) {
  const Bytes model = serialize(file_of(pool_graph()));
  Interpreter interpreter;
  EXPECT_TRUE(failed_with(interpreter.load(model.data(), size_t{kMaxBytes} + 1, nullptr, 0),
                          Code::kUnsupported, "1 GiB"));
}

TEST(ModelRefusal, EveryUnsupportedOperatorIsListed) {
  constexpr int32_t kSkipGramCode = 30;
  constexpr int32_t kFutureCode = 4321;
  Random random(0);
  ModelFile file = file_of(small_classifier(random));
  file.codes[0] = {kSkipGramCode};
  file.codes[2] = {kCustomCode, "MyFilter"};
  file.codes[5] = {kFutureCode};
  Deployment deployment(serialize(file), {}, random);
  const Status status = deployment.load(kArenaBytes);
  for (const char* part :
       {"operator 0 (SKIP_GRAM", "operator 2", "MyFilter", "operator 5", "4321"}) {
    EXPECT_TRUE(failed_with(status, Code::kUnsupported, part));
  }
  const std::string message = status.message();
  EXPECT_EQ(std::count(message.begin(), message.end(), '\n'), 2) << message;
}

TEST(ModelRefusal, ALongListOfProblemsIsWholeIfTheArenaHasRoomAndSafeIfNot) {
  constexpr int kOperators = 60;
  Random random(0);
  GraphBuilder g(random);
  int x = g.input(ref::Type::kFloat32, {4});
  for (int i = 0; i < kOperators; ++i) x = g.leaky_relu(x, 0.5F);
  ModelFile file = file_of(g.finish({x}));
  for (int i = 0; i < kOperators; ++i)
    file.codes[i] = {kCustomCode, "Step" + std::to_string(i) + "."};

  Deployment deployment(serialize(file), {}, random);
  const Status status = deployment.load(kArenaBytes);
  for (const FileOperatorCode& code : file.codes) {
    ASSERT_TRUE(failed_with(status, Code::kUnsupported, code.custom_name));
  }
  for (size_t bytes = 0; bytes < 20000; bytes += 13) {
    ASSERT_TRUE(mentions(deployment.load(bytes), "Step0.|too small")) << bytes;
  }
}

}  // namespace
}  // namespace tarn::test

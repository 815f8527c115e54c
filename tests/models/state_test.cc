// Variables, branches and loops: against the oracle, and what a caller can do with the state.
#include "models/graph_builder.h"
#include "models/random_stream.h"
#include "models/schedules.h"
#include "support/random_tensors.h"
#include "support/trace.h"
#include "tarn/c_api.h"
#include "tarn/custom_operator.h"

namespace tarn::test {
namespace {

constexpr int kSteps = 15;  // Every ring turns all the way round.

struct Stream {
  explicit Stream(Random& random) : Stream(random_stream(random), random) {}
  Stream(const ref::Graph& of, Random& random)
      : trace(ref::to_string(of)),
        model(serialize(file_of(of))),
        samples(random_steps(of, kSteps, random)) {}

  void check(Deployment& deployment, int first, int end) {
    for (int step = first; step < end && !::testing::Test::HasFailure(); ++step) {
      const Trace step_trace("step " + std::to_string(step));
      deployment.check(samples[step]);
    }
  }

  Trace trace;
  Bytes model;
  std::vector<Sample> samples;
};

Bytes saved_state(Interpreter& interpreter) {
  Bytes state(interpreter.saved_state_bytes());
  EXPECT_TRUE(succeeded(interpreter.save_state(state.data(), state.size())));
  return state;
}

// The sum of the latest three rows of four numbers, of which the history starts as 1 to 8.
ref::Graph moving_sum(Random& random) {
  GraphBuilder g(random);
  const int x = g.input(ref::Type::kFloat32, {1, 1, 1, 4});
  const int history = g.variable(float_tensor({1, 2, 1, 4}, {1, 2, 3, 4, 5, 6, 7, 8}));
  const int window = g.concatenate({g.read(history), x}, 1);
  g.assign(history,
           g.moved(ref::Op::kStridedSlice, window, {{0, 1, 0, 0}, {1, 3, 1, 4}, {1, 1, 1, 1}}));
  const int ones = g.constant(float_tensor({1, 3, 1, 4}, std::vector<double>(12, 1)));
  return g.finish({g.node({ref::Op::kDepthwise, {window, ones}, {3, 1}}, {})});
}

ref::Graph nested_loops(int depth, int turns, Random& random) {
  GraphBuilder g(random);
  const std::function<int(int, int)> nest = [&](int x, int left) {
    if (left == 0) return g.leaky_relu(x, 0.5F);
    const int count = g.constant(integer_tensor({ref::Type::kInt32}, {}, {turns}));
    return g.loop(count, x, [&](int carried) { return nest(carried, left - 1); });
  };
  return g.finish({nest(g.input(ref::Type::kFloat32, {3}), depth)});
}

class Loaded {
 public:
  explicit Loaded(Bytes model, const Options& options = {})
      : model_(std::move(model)),
        status(interpreter.load(model_.data(), model_.size(), arena_.data(), arena_.size(),
                                options)) {}

 private:
  Bytes model_;
  Bytes arena_ = Bytes(1 << 18);

 public:
  Interpreter interpreter;
  Status status;
};

testing::AssertionResult says(const Status& status, Code code, const std::string& words) {
  if (status.code() == code && std::string(status.message()).find(words) != std::string::npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "code " << int(status.code()) << ": " << status.message();
}

TEST(ModelGraphWithState, RandomStreamsOnEveryBackendAndSchedule) {
  for_each_seed(40, [](Random& random) {
    Stream stream(random);
    check_all_schedules(stream.model, stream.samples, random);
  });
}

TEST(ModelGraphWithState, ManyRandomStreamsWithAndWithoutThePasses) {
  for_each_seed(400, [](Random& random) {
    Stream stream(random);
    for (int i = 0; i < 4 && !HasFailure(); ++i) {
      Settings settings = random_settings(random);
      if (i < 2) settings.bank_bytes.clear();
      settings.skips_passes = i == 0;
      settings.compiled = settings.compiled || settings.skips_passes;
      check_schedule(stream.model, settings, stream.samples, random);
    }
  });
}

// Without this, passes that never applied would pass the tests above.
TEST(ModelGraphWithState, AHistoryBecomesOneAppendToARing) {
  Random random(0);
  const Bytes model = serialize(file_of(moving_sum(random)));
  aot::Request request{model.data(), model.size(), {}};
  const aot::Compilation improved = aot::compile(request);
  request.skips_passes = true;
  const aot::Compilation plain = aot::compile(request);
  const Program& program = improved.image.header();
  EXPECT_EQ(plain.image.header().inference_stages().size(), 5);
  ASSERT_EQ(program.inference_stages().size(), 2);
  EXPECT_EQ(program.stages()[0].kind, StageKind::kAppend);
  EXPECT_TRUE(program.values()[program.variables()[0].value].is_ring());
}

TEST(ModelState, AResetGivesTheStateAfterALoad) {
  for_each_seed(80, [](Random& random) {
    Stream stream(random);
    Deployment deployment(stream.model, random_settings(random), random);
    ASSERT_TRUE(succeeded(deployment.load()));
    const Bytes fresh = saved_state(deployment.interpreter());
    stream.check(deployment, 0, random.between(1, kSteps));
    ASSERT_TRUE(succeeded(deployment.interpreter().reset()));
    EXPECT_TRUE(saved_state(deployment.interpreter()) == fresh);
    stream.check(deployment, 0, kSteps);
  });
}

TEST(ModelState, SavedStateCarriesOnInAnyOtherPlan) {
  for_each_seed(120, [](Random& random) {
    Stream stream(random);
    Deployment first(stream.model, random_settings(random), random);
    Deployment second(stream.model, random_settings(random), random);
    ASSERT_TRUE(succeeded(first.load()) && succeeded(second.load()));
    const int handover = random.between(1, kSteps - 1);
    stream.check(first, 0, handover);
    stream.check(second, 0, random.between(0, 3));
    const GuardedBuffer state(saved_state(first.interpreter()), random);
    ASSERT_TRUE(succeeded(second.interpreter().restore_state(state.data(), state.size())));
    stream.check(second, handover, kSteps);
    stream.check(first, handover, kSteps);
  });
}

TEST(ModelState, ARestoreOrAResetUndoesACancelledInference) {
  for_each_seed(120, [](Random& random) {
    Stream stream(random);
    Deployment deployment(stream.model, random_settings(random), random);
    ASSERT_TRUE(succeeded(deployment.load()));
    stream.check(deployment, 0, 3);
    Interpreter& interpreter = deployment.interpreter();
    const Bytes state = saved_state(interpreter);
    int left = random.between(0, 12);
    const Status status = deployment.infer(stream.samples[9], [&] { return --left >= 0; });
    EXPECT_EQ(status.code(), left < 0 ? Code::kCancelled : Code::kOk);
    const bool resets = random.one_in(2);
    ASSERT_TRUE(succeeded(resets ? interpreter.reset()
                                 : interpreter.restore_state(state.data(), state.size())));
    stream.check(deployment, resets ? 0 : 3, kSteps);
  });
}

// Users keep these bytes, so every later release must restore them.
TEST(ModelState, VersionOneOfTheSavedFormat) {
  Bytes stored{
      'T', 'r', 'n',  'S',  1,    0,    0,    0,    1,    0,
      0,   0,   0x53, 0x29, 0xB0, 0x94, 0x7E, 0x24, 0x2F, 0x79,  // The key of the variable "v0".
      32,  0,   0,    0};
  const auto with_rows = [&](const std::vector<double>& values) {
    Bytes state = stored;
    const Bytes contents = encode(float_tensor({8}, values));
    state.insert(state.end(), contents.begin(), contents.end());
    return state;
  };
  Random random(0);
  Loaded loaded(serialize(file_of(moving_sum(random))));
  Interpreter& interpreter = loaded.interpreter;
  EXPECT_EQ(saved_state(interpreter), with_rows({1, 2, 3, 4, 5, 6, 7, 8}));
  const Bytes older = with_rows({10, 20, 30, 40, 1, 1, 1, 1});
  const float row[] = {100, 200, 300, 400};
  ASSERT_TRUE(succeeded(interpreter.restore_state(older.data(), older.size())));
  ASSERT_TRUE(succeeded(interpreter.set_input(0, row, sizeof row)) &&
              succeeded(interpreter.invoke()));
  EXPECT_EQ(static_cast<const float*>(interpreter.output(0).data)[3], 441);
  EXPECT_EQ(saved_state(interpreter), with_rows({1, 1, 1, 1, 100, 200, 300, 400}));
}

TEST(ModelState, WrongStateIsRefusedAndChangesNothing) {
  Random random(0);
  Loaded loaded(serialize(file_of(moving_sum(random))));
  Interpreter& interpreter = loaded.interpreter;
  const Bytes state = saved_state(interpreter);
  const auto refuses = [&](size_t size, size_t index, uint8_t value, const char* words) {
    Bytes wrong = state;
    wrong.back() = wrong[index] = value;
    const GuardedBuffer buffer(Bytes(wrong.begin(), wrong.begin() + size), random);
    EXPECT_TRUE(
        says(interpreter.restore_state(buffer.data(), size), Code::kInvalidArgument, words));
    EXPECT_EQ(saved_state(interpreter), state);
  };
  for (size_t size = 1; size < state.size(); ++size) refuses(size, 0, 'T', "cut short");
  refuses(state.size(), 0, 'X', "not saved state");
  refuses(state.size(), 4, 2, "a later Tarn");
  refuses(state.size(), 12, state[12] ^ 1, "another model");
  refuses(state.size(), 20, 28, "another model");
  Bytes small(state.size() - 1);
  EXPECT_TRUE(says(interpreter.save_state(small.data(), small.size()), Code::kInvalidArgument,
                   "needs 56 bytes"));
  EXPECT_FALSE(interpreter.restore_state(nullptr, 56).ok());
  EXPECT_FALSE(Interpreter().reset().ok());
}

TEST(ModelState, TheCInterfaceResetsSavesAndRestores) {
  Random random(0);
  const Bytes model = serialize(file_of(moving_sum(random)));
  Bytes arena(1 << 16);
  TarnInterpreter tarn;
  ASSERT_EQ(tarn_load(&tarn, model.data(), model.size(), arena.data(), arena.size(), nullptr).code,
            TARN_OK);
  const auto save = [&] {
    size_t bytes = 0;
    EXPECT_EQ(tarn_saved_state_bytes(&tarn, &bytes).code, TARN_OK);
    Bytes state(bytes);
    EXPECT_EQ(tarn_save_state(&tarn, state.data(), bytes).code, TARN_OK);
    return state;
  };
  const Bytes fresh = save();
  ASSERT_EQ(tarn_invoke(&tarn, nullptr).code, TARN_OK);
  const Bytes later = save();
  EXPECT_NE(later, fresh);
  ASSERT_EQ(tarn_reset(&tarn).code, TARN_OK);
  EXPECT_EQ(save(), fresh);
  ASSERT_EQ(tarn_restore_state(&tarn, later.data(), later.size()).code, TARN_OK);
  EXPECT_EQ(save(), later);
}

TEST(ModelState, ACustomOperatorHasStateOfItsOwn) {
  CustomOperator counter{};
  counter.name = "Count";
  counter.prepare = [](void* /*context*/, CustomSetup& setup) {
    setup.state_bytes = sizeof(float);
    return Status{};
  };
  counter.run = [](void* /*context*/, const CustomCall& call) {
    *static_cast<float*>(call.outputs[0]) = ++*static_cast<float*>(call.state);
    return Status{};
  };
  Random random(0);
  GraphBuilder g(random);
  const int x = g.input(ref::Type::kFloat32, {1});
  ModelFile file = file_of(g.finish({g.leaky_relu(x, 1), g.leaky_relu(x, 1)}));
  for (FileOperatorCode& code : file.codes)
    code = {static_cast<int32_t>(Builtin::kCustom), "Count"};
  Options options;
  options.operators = &counter;
  options.operator_count = 1;
  Loaded loaded(serialize(file), options);
  Interpreter& interpreter = loaded.interpreter;
  const auto next = [&] {
    EXPECT_TRUE(succeeded(interpreter.invoke()));
    return *static_cast<const float*>(interpreter.output(1).data);
  };
  EXPECT_EQ(next(), 1) << "each use has its own";
  const Bytes state = saved_state(interpreter);
  EXPECT_EQ(next(), 2);
  ASSERT_TRUE(succeeded(interpreter.reset()));
  EXPECT_EQ(next(), 1);
  EXPECT_EQ(next(), 2);
  ASSERT_TRUE(succeeded(interpreter.restore_state(state.data(), state.size())));
  EXPECT_EQ(next(), 2);
}

TEST(ModelControlFlow, NestingHasALimit) {
  Random random(0);
  check_graph(nested_loops(kMaxNesting, 2, random), random);
  const Loaded deeper(serialize(file_of(nested_loops(kMaxNesting + 1, 2, random))));
  EXPECT_TRUE(
      says(deeper.status, Code::kUnsupported, "the limit is 8 subgraphs inside each other"));
}

TEST(ModelControlFlow, ASubgraphThatCallsItselfIsRefused) {
  Random random(0);
  for (const int32_t callee : {0, 2, 99, -1}) {
    ModelFile file = file_of(nested_loops(2, 2, random));
    for (FileSubgraph& subgraph : file.others) {
      for (FileOperator& op : subgraph.operators) {
        if (file.codes[op.code_index].builtin == static_cast<int32_t>(Builtin::kWhile))
          op.options[1] = callee;
      }
    }
    const Loaded loaded(serialize(file));
    EXPECT_TRUE(callee == 0 || callee == 2 ? says(loaded.status, Code::kUnsupported, "calls itself")
                                           : says(loaded.status, Code::kInvalidModel, "subgraph"));
  }
}

TEST(ModelControlFlow, ACallbackOrALimitEndsAnyLoop) {
  Random random(0);
  Loaded endless(serialize(file_of(nested_loops(3, INT32_MAX, random))));
  Callbacks limited;
  limited.max_iterations = 1000;
  EXPECT_TRUE(says(endless.interpreter.invoke(limited), Code::kCancelled, "limit on iterations"));
  int calls = 0;
  Callbacks watched;
  watched.context = &calls;
  watched.keep_going = [](void* count) { return ++*static_cast<int*>(count) < 5000; };
  EXPECT_EQ(endless.interpreter.invoke(watched).code(), Code::kCancelled);
  EXPECT_EQ(calls, 5000);

  Loaded counted(serialize(file_of(nested_loops(2, 5, random))));
  limited.max_iterations = 30;
  EXPECT_TRUE(succeeded(counted.interpreter.invoke(limited)));
  limited.max_iterations = 29;
  EXPECT_EQ(counted.interpreter.invoke(limited).code(), Code::kCancelled);
}

}  // namespace
}  // namespace tarn::test

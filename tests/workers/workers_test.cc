// More cores: the same bytes as one, however the workers are timed.
#include <cstring>

#include "models/random_graph.h"
#include "models/random_stream.h"
#include "models/schedules.h"
#include "support/trace.h"
#include "tarn/c_api.h"
#include "tarn_workers/thread_pool.h"

namespace tarn::test {
namespace {

// Whether negative zeros add up to one can depend on where a bound buffer lies, even on one core.
void make_zeros_positive(Bytes& floats) {
  for (int32_t i = 0; i < static_cast<int32_t>(floats.size() / sizeof(float)); ++i) {
    if (load<float>(floats.data(), i) == 0) store(floats.data(), i, 0.0F);
  }
}

// Every output of every sample, once they have met the oracle. Adds to `forks`.
std::vector<Bytes> outputs_of(const Bytes& model, const Settings& settings,
                              std::vector<Sample>& samples, int* forks) {
  const Trace trace(settings.description());
  // Where a bank lies can change how much of it is usable.
  Random random(model.size());
  Deployment deployment(model, settings, random);
  std::vector<Bytes> outputs;
  EXPECT_TRUE(succeeded(deployment.load()));
  for (size_t step = 0; step < samples.size() && !::testing::Test::HasFailure(); ++step) {
    deployment.check(samples[step]);
    for (size_t i = 0; i < deployment.interpreter().output_count(); ++i) {
      const OutputTensor output = deployment.interpreter().output(i);
      const auto* const data = static_cast<const uint8_t*>(output.data);
      outputs.emplace_back(data, data + output.bytes);
      if (output.type == Type::kFloat32) make_zeros_positive(outputs.back());
    }
  }
  *forks += deployment.workers().forks();
  return outputs;
}

// Floats must be the same to the bit, which the oracle doesn't ask.
int compare_with_one_core(const ref::Graph& graph, std::vector<Sample> samples, bool has_threads,
                          Random& random) {
  const Trace trace(ref::to_string(graph));
  const Bytes model = serialize(file_of(graph));
  Settings settings = random_settings(random);
  settings.plan = random.pick({Plan::kSpeed, Plan::kMemory});
  settings.has_threads = has_threads;
  settings.workers = 1;
  int forks = 0;
  const std::vector<Bytes> alone = outputs_of(model, settings, samples, &forks);
  EXPECT_EQ(forks, 0);
  for (settings.workers = 2; settings.workers <= 4; ++settings.workers) {
    const std::vector<Bytes> outputs = outputs_of(model, settings, samples, &forks);
    for (size_t i = 0; i < outputs.size() && i < alone.size(); ++i) {
      EXPECT_TRUE(outputs[i] == alone[i]) << "output " << i << " of " << settings.description();
    }
  }
  return forks;
}

void compare_random_graphs(int count, bool has_threads) {
  int graphs = 0;
  int forks = 0;
  for_each_seed(count, [&](Random& random) {
    const ref::Graph graph = random_graph(random);
    forks += compare_with_one_core(graph, {Sample(graph)}, has_threads, random);
    ++graphs;
  });
  EXPECT_GT(forks, 5 * graphs);
}

TEST(ModelWorkers, RandomGraphsInAnyOrder) { compare_random_graphs(600, false); }

TEST(ModelWorkers, RandomGraphsOnThreads) { compare_random_graphs(100, true); }

TEST(ModelWorkers, RandomStreamsOnThreads) {
  int forks = 0;
  for_each_seed(30, [&](Random& random) {
    const ref::Graph graph = random_stream(random);
    forks += compare_with_one_core(graph, random_steps(graph, 6, random), true, random);
  });
  EXPECT_GT(forks, 0);
}

class ModelWorkersOnAClassifier : public ::testing::Test {
 protected:
  Status load(const Workers& workers, size_t arena_bytes = 1 << 20) {
    options.workers = &workers;
    return interpreter.load(model.data(), model.size(), arena.data(), arena_bytes, options);
  }

  void expect_a_right_inference() {
    ASSERT_TRUE(succeeded(interpreter.set_input<void>(0, input.data(), input.size())));
    ASSERT_TRUE(succeeded(interpreter.invoke()));
    const auto* const output = static_cast<const uint8_t*>(interpreter.output(0).data);
    EXPECT_TRUE(sample.outputs[0].is_met_by({output, output + interpreter.output(0).bytes}));
  }

  Random random{1};
  ref::Graph graph = small_classifier(random, 60);
  Bytes model = serialize(file_of(graph));
  Sample sample{graph};
  Bytes input = encode(sample.inputs[0]);
  Bytes arena = Bytes(1 << 20);
  Options options;
  Interpreter interpreter;
};

TEST_F(ModelWorkersOnAClassifier, ThePoolServesWhetherItsThreadsSleepOrNot) {
  const ThreadPool pool(3);
  Workers workers = pool.workers();
  workers.fork_cycles = 0;
  ASSERT_TRUE(succeeded(load(workers)));
  for (int i = 0; i < 200 && !HasFailure(); ++i) {
    if (i % 20 == 0) std::this_thread::sleep_for(std::chrono::milliseconds(2));
    expect_a_right_inference();
  }
}

TEST_F(ModelWorkersOnAClassifier, WithNoHookTheTasksTakeTurns) {
  Workers workers(kMaxWorkers, nullptr);
  workers.fork_cycles = 0;
  ASSERT_TRUE(succeeded(load(workers)));
  expect_a_right_inference();
}

TEST_F(ModelWorkersOnAClassifier, AForkThatCostsMoreThanItSavesIsNotMade) {
  const MockWorkers mock(2, false, random);
  Workers workers = mock.workers();
  options.backend = &portable_backend();
  for (const uint32_t cycles : {UINT32_MAX, Workers::kUsualForkCycles}) {
    workers.fork_cycles = cycles;
    ASSERT_TRUE(succeeded(load(workers)));
    expect_a_right_inference();
    EXPECT_EQ(mock.forks() == 0, cycles == UINT32_MAX);
  }
}

TEST_F(ModelWorkersOnAClassifier, TheArenaIsKnownToTheByteAndAnyLargerOneWorks) {
  const MockWorkers mock(3, false, random);
  options.backend = &portable_backend();
  options.plan = Plan::kSpeed;
  ASSERT_TRUE(succeeded(load(mock.workers())));
  const size_t most = interpreter.arena_bytes();
  EXPECT_TRUE(failed_with(load(mock.workers(), most - 1), Code::kArenaTooSmall));
  EXPECT_EQ(interpreter.arena_bytes(), most);
  options.plan = Plan::kMemory;
  ASSERT_TRUE(succeeded(load(mock.workers())));
  const size_t least = interpreter.arena_bytes();

  options.plan = Plan::kFastestThatFits;
  EXPECT_TRUE(failed_with(load(mock.workers(), least - 1), Code::kArenaTooSmall));
  EXPECT_EQ(interpreter.arena_bytes(), least);
  for (size_t bytes = least; bytes <= most && !HasFailure(); bytes += 61) {
    ASSERT_TRUE(succeeded(load(mock.workers(), bytes)));
    EXPECT_LE(interpreter.arena_bytes(), bytes);
    expect_a_right_inference();
  }
}

TEST_F(ModelWorkersOnAClassifier, AWrongCountIsRefused) {
  for (const int32_t count : {-1, 0, kMaxWorkers + 1}) {
    EXPECT_TRUE(failed_with(load({count, nullptr}), Code::kInvalidArgument, "from 1 to 16"));
  }
}

TEST_F(ModelWorkersOnAClassifier, ACompiledModelTakesEnoughWorkersOrNone) {
  const MockWorkers three(3, false, random);
  options.workers = &three.workers();
  const aot::Compilation compilation = aot::compile({model.data(), model.size(), options});
  const CompiledModel compiled = compilation.image.on_host();
  std::vector<uint64_t> persistent(compiled.needs.persistent_bytes / 8 + 1);
  const auto load_with = [&](const Workers* workers) {
    options.workers = workers;
    return compiled.load(interpreter, {persistent.data(), persistent.size() * 8},
                         {arena.data(), arena.size()}, options);
  };
  const Workers two(2, nullptr);
  EXPECT_TRUE(failed_with(load_with(&two), Code::kInvalidArgument, "fewer workers"));
  for (const Workers* const workers : {static_cast<const Workers*>(nullptr), &three.workers()}) {
    ASSERT_TRUE(succeeded(load_with(workers)));
    expect_a_right_inference();
    EXPECT_EQ(three.forks() != 0, workers != nullptr);
  }
}

TEST_F(ModelWorkersOnAClassifier, TheCInterfaceLendsThem) {
  const MockWorkers mock(2, false, random);
  TarnWorkers workers = tarn_workers(2, mock.workers().run, mock.workers().context);
  workers.fork_cycles = 0;
  TarnOptions given = {};
  given.workers = &workers;
  TarnInterpreter holder = {};
  const auto load_from_c = [&] {
    return tarn_load(&holder, model.data(), model.size(), arena.data(), arena.size(), &given);
  };
  Bytes output(sample.outputs[0].bytes());
  ASSERT_EQ(load_from_c().code, TARN_OK);
  ASSERT_EQ(tarn_set_input(&holder, 0, TARN_INT8, input.data(), input.size()).code, TARN_OK);
  ASSERT_EQ(tarn_invoke(&holder, nullptr).code, TARN_OK);
  ASSERT_EQ(tarn_get_output(&holder, 0, TARN_INT8, output.data(), output.size()).code, TARN_OK);
  EXPECT_TRUE(sample.outputs[0].is_met_by(output));
  EXPECT_GT(mock.forks(), 0);

  workers.planner = nullptr;
  EXPECT_NE(std::strstr(load_from_c().message, "tarn_workers"), nullptr);
}

}  // namespace
}  // namespace tarn::test

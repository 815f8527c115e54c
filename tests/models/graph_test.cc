// Whole graphs: the oracle and every schedule must agree.
#include <map>

#include "models/random_graph.h"
#include "models/schedules.h"
#include "support/random_tensors.h"
#include "support/trace.h"
#include "tarn/api/inspect_plan.h"

namespace tarn::test {
namespace {

// The second inference has other inputs, so nothing left over from the first can pass for its own.
TEST(ModelGraph, RandomGraphsOnEveryBackendAndSchedule) {
  for_each_seed(150, [](Random& random) {
    const ref::Graph graph = random_graph(random);
    const Trace trace(ref::to_string(graph));
    std::vector<Sample> samples{Sample(graph), Sample(graph, random)};
    check_all_schedules(serialize(file_of(graph)), samples, random);
  });
}

// Planning is the same on every back end, so this spends its time on more graphs.
TEST(ModelGraph, ManyRandomGraphsOnMixedSchedules) {
  for_each_seed(700, [](Random& random) {
    const ref::Graph graph = random_graph(random);
    const Trace trace(ref::to_string(graph));
    ModelFile file = file_of(graph);
    if (random.one_in(4)) leave_shapes_open(file);
    const Bytes model = serialize(file);
    std::vector<Sample> samples{Sample(graph)};
    for (int i = 0; i < 8 && !HasFailure(); ++i) {
      Settings settings = random_settings(random);
      if (i < 2) settings.plan = Plan::kMemory;
      if (i < 4) settings.backend = nullptr;
      check_schedule(model, settings, samples, random);
    }
  });
}

// Without this, a planner that never streamed or tiled would pass the two tests above.
TEST(ModelGraph, RandomGraphsReachEveryKindOfStep) {
  using Counts = std::map<std::string, int>;
  Counts counts;
  PlanInspector inspector;
  inspector.context = &counts;
  inspector.on_step = [](void* context, const StepReport& step) {
    Counts& seen = *static_cast<Counts*>(context);
    if (step.line_buffer_rows > 0) ++seen["line buffer"];
    if (step.accumulates) ++seen["accumulates"];
    if (step.overwrites_input) ++seen["overwrites its input"];
    if (step.output_is_fast) ++seen["lives in fast memory"];
    if (step.schedule == Schedule::kTiles) ++seen["tiles"];
  };
  Bytes workspace(1 << 16);
  Bytes bank(1500);
  Random random(0);
  for (int i = 0; i < 400; ++i) {
    const Bytes model = serialize(file_of(random_graph(random)));
    Options options;
    options.plan = i % 4 == 0 ? Plan::kSpeed : Plan::kMemory;
    if (i % 4 == 0) options.fast_memory[0] = {bank.data(), bank.size()};
    options.slow_memory_cycles = 100;
    PlanReport report;
    ASSERT_TRUE(
        succeeded(inspect_plan(model.data(), model.size(), {workspace.data(), workspace.size()},
                               kMaxBytes, options, &report, inspector)));
  }
  for (const char* kind :
       {"line buffer", "accumulates", "overwrites its input", "lives in fast memory", "tiles"}) {
    EXPECT_GE(counts[kind], 5) << kind;
  }
}

std::vector<ref::Window> tall_windows() {
  std::vector<ref::Window> windows;
  for (int taps = 1; taps <= 4; ++taps) {
    for (int stride = 1; stride <= 3; ++stride) {
      for (const bool same : {false, true}) windows.push_back({taps, 2, stride, 1, same});
    }
  }
  return windows;
}

// The wide tensor in the middle makes streaming worth while.
TEST(ModelGraph, EveryPairOfWindowsRowByRow) {
  for_each_seed(1, [](Random& random) {
    for (const ref::Window& first : tall_windows()) {
      for (const ref::Window& second : tall_windows()) {
        for (const int extra_rows : {0, 1, 2, 7}) {
          const int height = first.height + (second.height - 1) * first.stride_y + extra_rows;
          GraphBuilder g(random);
          const int x = g.input(ref::Type::kInt8, {random.between(1, 2), height, 24, 2});
          const ref::Graph graph =
              g.finish({g.pool(ref::Op::kAveragePool, g.depthwise(x, first, 8), second)});
          const Trace trace(ref::to_string(graph));
          std::vector<Sample> samples{Sample(graph)};
          Settings settings{Plan::kMemory};
          settings.row_fed = random.one_in(2);
          check_schedule(serialize(file_of(graph)), settings, samples, random);
          if (HasFailure()) return;
        }
      }
    }
  });
}

TEST(ModelGraph, OutputsThatNoOperatorWritesOrThatRepeat) {
  for_each_seed(5, [](Random& random) {
    GraphBuilder g(random);
    const int x = g.input(ref::Type::kInt8, {1, 6, 5, 4});
    const int unused = g.input(ref::Type::kFloat32, {7});
    const int constant = g.constant(uniform_tensor({}, {3, 2}, random));
    const int y = g.leaky_relu(x, 0.5F);
    check_graph(g.finish({y, x, constant, y, g.reshape(y, {-1}), g.reshape(unused, {7, 1})}),
                random);
  });
}

TEST(ModelGraph, NoOperators) {
  Random random(0);
  GraphBuilder g(random);
  check_graph(g.finish({g.input(ref::Type::kInt16, {1, 3, 3, 2})}), random);
}

TEST(ModelGraph, ResultsAndInputsThatNothingReads) {
  for_each_seed(5, [](Random& random) {
    GraphBuilder g(random);
    g.input(ref::Type::kInt8, {1, 9, 9, 4});
    const int x = g.input(ref::Type::kInt8, {1, 12, 9, 4});
    const int y = g.convolution(x, {3, 3}, 16);
    g.leaky_relu(y, 0.5F);
    const int output = g.pool(ref::Op::kMaxPool, y, {2, 2, 2, 2});
    g.depthwise(x, {3, 3}, 2);
    check_graph(g.finish({output}), random);
  });
}

// More are alive at once than the placer keeps in its list.
TEST(ModelGraph, AWideFanOut) {
  Random random(0);
  GraphBuilder g(random);
  const int x = g.input(ref::Type::kInt8, {1, 4, 3, 2});
  std::vector<int> outputs(700);
  for (int& output : outputs) {
    output = g.depthwise(x, {2, 2, 1, 1, true}, random.between(1, 3));
    if (random.one_in(3)) output = g.pool(ref::Op::kAveragePool, output, {2, 2});
  }
  check_graph(g.finish(outputs), random);
}

TEST(ModelGraph, ALongChain) {
  Random random(0);
  GraphBuilder g(random);
  int x = g.input(ref::Type::kInt8, {1, 10, 4, 4});
  for (int block = 0; block < 150; ++block) {
    x = g.binary(ref::Op::kAdd, x, g.depthwise(x, {3, 3, 1, 1, true}, 1));
  }
  check_graph(g.finish({x}), random);
}

}  // namespace
}  // namespace tarn::test

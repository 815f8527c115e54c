// A choice never makes things worse: of the plan, the arena's size, row feeding or a fast bank.
#include "models/graph_file.h"
#include "models/random_graph.h"
#include "support/backends.h"
#include "support/expectation.h"
#include "support/trace.h"
#include "tarn/api/inspect_plan.h"
#include "tarn/backends/backend_table.h"
#include "tarn/runtime/instance.h"

namespace tarn::test {
namespace {

struct Outcome {
  size_t arena_bytes = 0;
  size_t tiling_bytes = 0;
  // These two stand for the time, which is the same for the rest.
  int64_t kernel_calls = 0;
  bool keeps_tables = false;
  bool has_tiles = false;
};

// Those with weights take about three times as long to set up. A fused group may happen to skip
// rows that nothing reads, but no plan counts on that.
int64_t count_calls(Instance& instance, const Stage& stage) {
  const Span<const Step> steps{&instance.program->steps()[stage.first_step], stage.step_count};
  int64_t total = 0;
  for (const Step& step : steps) {
    const Layout layout = instance.layout(step);
    int32_t calls =
        stage.kind == StageKind::kRows ? divide_up<int32_t>(layout.output.rows, step.band_rows) : 1;
    if (&step + 1 == steps.end() && stage.accumulators != Stage::kNone) {
      const int32_t producer = instance.program->inputs(step)[0].index() - steps[0].first_output;
      calls = instance.layout(steps[producer]).output.rows;
    }
    total += calls * (layout.has_weights ? 3 : 1);
  }
  return total;
}

Outcome plan(const Bytes& model, const Options& options, size_t budget = kMaxBytes) {
  static Bytes workspace(1 << 20);
  Outcome outcome;
  PlanInspector inspector;
  inspector.context = &outcome;
  inspector.on_program = [](void* context, Instance& instance, const PlanReport& report) {
    Outcome& o = *static_cast<Outcome*>(context) = {report.arena_bytes};
    const Program& program = *instance.program;
    if (program.has_tilings()) o.tiling_bytes = program.variables_offset - program.tilings_offset;
    o.keeps_tables = program.keeps_tables;
    for (const Stage& stage : program.stages()) {
      o.kernel_calls += count_calls(instance, stage);
      o.has_tiles = o.has_tiles || stage.kind == StageKind::kTiles;
    }
  };
  PlanReport report;
  EXPECT_TRUE(
      succeeded(inspect_plan(model.data(), model.size(), {workspace.data(), workspace.size()},
                             budget, options, &report, inspector)));
  return outcome;
}

// Calls check(model, options, random) for random graphs, on any back end.
template <class Check>
void for_each_graph(int count, Check check) {
  for_each_seed(count, [&](Random& random) {
    const ref::Graph graph = random_graph(random);
    Options options;
    options.backend = random.pick_from(all_backends());
    const Trace trace(name_of(*options.backend) + ("\n" + ref::to_string(graph)));
    check(serialize(file_of(graph)), options, random);
  });
}

TEST(Choices, TheMemoryPlanIsSmallerOrIsTheSpeedPlan) {
  for_each_graph(400, [](const Bytes& model, Options options, Random& /*random*/) {
    options.plan = Plan::kSpeed;
    const Outcome speed = plan(model, options);
    options.plan = Plan::kMemory;
    const Outcome memory = plan(model, options);
    ASSERT_LE(memory.arena_bytes, speed.arena_bytes);
    if (memory.arena_bytes < speed.arena_bytes) return;
    EXPECT_EQ(memory.kernel_calls, speed.kernel_calls);
    EXPECT_TRUE(memory.keeps_tables);
  });
}

TEST(Choices, ALargerArenaIsNeverSlower) {
  for_each_graph(300, [](const Bytes& model, Options options, Random& random) {
    options.row_fed = random.one_in(3);
    options.plan = Plan::kMemory;
    Outcome before = plan(model, options);
    options.plan = Plan::kFastestThatFits;
    const size_t most = plan(model, options).arena_bytes;
    for (size_t budget = before.arena_bytes; budget < most; budget += budget / 16) {
      const Outcome now = plan(model, options, budget);
      EXPECT_LE(now.arena_bytes, budget);
      EXPECT_LE(now.kernel_calls, before.kernel_calls) << "in " << budget;
      EXPECT_GE(now.keeps_tables, before.keeps_tables) << "in " << budget;
      before = now;
    }
  });
}

TEST(Choices, RowFeedingNeverNeedsMoreArena) {
  for_each_graph(400, [&](const Bytes& model, Options options, Random& random) {
    options.plan = random.pick({Plan::kSpeed, Plan::kMemory});
    const size_t whole = plan(model, options).arena_bytes;
    options.row_fed = true;
    EXPECT_LE(plan(model, options).arena_bytes, whole);
  });
}

TEST(Choices, ABankAddsOnlyItsRecordsToTheArena) {
  static Bytes bank(16384);
  for_each_graph(400, [](const Bytes& model, Options options, Random& random) {
    // On a host, banks also change the alignment of every buffer, and so the plan.
    if (options.backend->is_host) options.backend = &portable_backend();
    options.plan = random.pick({Plan::kSpeed, Plan::kMemory});
    const Outcome without = plan(model, options);
    options.fast_memory[0] = {bank.data(), static_cast<size_t>(random.spread_between(16, 16384))};
    const Outcome with = plan(model, options);
    const size_t records = sizeof(FastMemory) + with.tiling_bytes + options.backend->alignment;
    EXPECT_LE(with.arena_bytes, without.arena_bytes + records) << options.fast_memory[0].bytes;
  });
}

// No tile of so few bytes saves what it costs to set up.
TEST(Choices, ATinyBankGetsTilesOnlyIfTheOtherMemoryIsVerySlow) {
  Bytes bank(128);
  for_each_graph(200, [&](const Bytes& model, Options options, Random& /*random*/) {
    options.fast_memory[0] = {bank.data(), bank.size()};
    EXPECT_FALSE(plan(model, options).has_tiles);
  });
  Random random(0);
  Options options;
  options.fast_memory[0] = {bank.data(), bank.size()};
  options.slow_memory_cycles = 1000;
  EXPECT_TRUE(plan(serialize(file_of(small_classifier(random, 64))), options).has_tiles);
}

}  // namespace
}  // namespace tarn::test

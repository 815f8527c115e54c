// The callbacks that feed a watchdog, cancel an inference and supply rows.
#include "models/random_graph.h"
#include "models/schedules.h"
#include "support/trace.h"

namespace tarn::test {
namespace {

int count_calls(Deployment& deployment, const Sample& sample) {
  int calls = 0;
  EXPECT_TRUE(succeeded(deployment.infer(sample, [&] { return ++calls > 0; })));
  return calls;
}

TEST(ModelCallback, ComesBeforeEveryLayerBandAndTile) {
  constexpr int kHeight = 200;
  Random random(0);
  const ref::Graph graph = small_classifier(random, kHeight);
  const Sample sample(graph);
  const auto calls_with = [&](const Settings& settings) {
    Deployment deployment(serialize(file_of(graph)), settings, random);
    EXPECT_TRUE(succeeded(deployment.load()));
    return count_calls(deployment, sample);
  };
  Settings tiled;
  tiled.bank_bytes = {1000};
  EXPECT_EQ(calls_with({Plan::kSpeed}), static_cast<int>(graph.nodes.size()));
  // A band has at most 16 rows. This counts only the convolution and the pool.
  EXPECT_GE(calls_with({Plan::kMemory}), kHeight / 16 + kHeight / 2 / 16);
  // The convolution's output alone fills the bank this many times.
  EXPECT_GE(calls_with(tiled), kHeight * 8 * 8 / 1000);
}

TEST(ModelCallback, CancelsAtOnceAndTheNextInferenceIsRight) {
  for_each_seed(40, [](Random& random) {
    const ref::Graph graph = small_classifier(random, 40);
    const Settings settings = random_settings(random);
    const Trace trace(settings.description());
    Sample sample(graph);
    const Sample abandoned(graph, random);
    Deployment deployment(serialize(file_of(graph)), settings, random);
    ASSERT_TRUE(succeeded(deployment.load()));
    const int total = count_calls(deployment, sample);
    for (const int last : {1, random.between(1, total), total}) {
      int calls = 0;
      ASSERT_TRUE(failed_with(deployment.infer(abandoned, [&] { return ++calls != last; }),
                              Code::kCancelled));
      ASSERT_EQ(calls, last);
      deployment.check(sample);
    }
  });
}

TEST(ModelCallback, ARefusedRowCancelsAndTheNextInferenceIsRight) {
  constexpr int kHeight = 41;
  Random random(0);
  const ref::Graph graph = small_classifier(random, kHeight);
  Sample sample(graph);
  for (const Plan plan : {Plan::kSpeed, Plan::kMemory}) {
    Settings settings{plan};
    settings.row_fed = true;
    Deployment deployment(serialize(file_of(graph)), settings, random);
    ASSERT_TRUE(succeeded(deployment.load()));
    for (int row = 0; row < kHeight && !HasFailure(); ++row) {
      const Trace trace(settings.description() + ", row " + std::to_string(row));
      deployment.refuse_row(row);
      ASSERT_TRUE(failed_with(deployment.infer(sample), Code::kCancelled));
      ASSERT_EQ(deployment.rows_fed(), row + 1);
      deployment.refuse_row(-1);
      deployment.check(sample);
    }
  }
}

}  // namespace
}  // namespace tarn::test

// The arena's size is stated to the byte.
#include <utility>

#include "models/random_graph.h"
#include "models/schedules.h"
#include "support/trace.h"
#include "tarn/inspect.h"

namespace tarn::test {
namespace {

// `check` gets a random graph with random settings.
void for_each_deployment(int seeds, std::initializer_list<Plan> plans,
                         const std::function<void(Deployment&, Plan, Random&)>& check) {
  for_each_seed(seeds, [&](Random& random) {
    const ref::Graph graph = random_graph(random);
    Settings settings = random_settings(random);
    settings.plan = random.pick(plans);
    const Trace trace(ref::to_string(graph) + "\n  " + settings.description());
    Deployment deployment(serialize(file_of(graph)), settings, random);
    check(deployment, settings.plan, random);
  });
}

::testing::AssertionResult refuses_and_names(Deployment& deployment, size_t given,
                                             Placement placement, size_t needed) {
  const Status status = deployment.load(given, placement);
  // To fit an arena, the compiler gives up the faster methods that it had bought with flash.
  const Settings& settings = deployment.settings();
  if (status.ok() && settings.compiled && settings.plan == Plan::kSpeed) {
    return ::testing::AssertionResult(deployment.stated_arena_bytes() <= given)
           << "the program needs " << deployment.stated_arena_bytes() << " of " << given;
  }
  ::testing::AssertionResult result =
      failed_with(status, Code::kArenaTooSmall, std::to_string(needed));
  if (result && deployment.stated_arena_bytes() != needed) {
    return ::testing::AssertionFailure()
           << "arena_bytes() is " << deployment.stated_arena_bytes() << ", not " << needed;
  }
  return result;
}

TEST(ModelArena, TheStatedSizeLoadsAtEveryAlignmentAndOneByteLessDoesNot) {
  for_each_deployment(40, {Plan::kSpeed, Plan::kMemory}, [](Deployment& d, Plan plan, Random&) {
    const size_t needed = d.arena_bytes_for(plan);
    for (size_t offset = 0; offset < 64; ++offset) {
      ASSERT_TRUE(succeeded(d.load(needed, {offset}))) << "offset " << offset;
      ASSERT_EQ(d.interpreter().arena_bytes(), needed) << "offset " << offset;
      ASSERT_TRUE(refuses_and_names(d, needed - 1, {offset}, needed)) << "offset " << offset;
    }
  });
}

TEST(ModelArena, TheMemoryPlanIsNeverLargerThanTheSpeedPlan) {
  for_each_deployment(300, {Plan::kMemory}, [](Deployment& d, Plan, Random&) {
    EXPECT_LE(d.arena_bytes_for(Plan::kMemory), d.arena_bytes_for(Plan::kSpeed));
  });
}

TEST(ModelArena, ABudgetLoadsFromTheMemoryPlansSizeUpward) {
  for_each_deployment(100, {Plan::kFastestThatFits}, [](Deployment& d, Plan, Random& random) {
    const size_t least = d.arena_bytes_for(Plan::kMemory);
    const size_t most = d.arena_bytes_for(Plan::kSpeed);
    ASSERT_TRUE(refuses_and_names(d, least - 1, random_placement(random), least));
    for (size_t i = 0; i < 24; ++i) {
      const size_t budget = i < 8 ? least + i : random.between64(least, most);
      ASSERT_TRUE(succeeded(d.load(budget))) << "budget " << budget;
      const size_t used = d.interpreter().arena_bytes();
      ASSERT_LE(used, budget);
      ASSERT_TRUE(succeeded(d.load(used))) << "the " << used << " used of " << budget;
    }
    ASSERT_TRUE(succeeded(d.load(most + 1000)));
    EXPECT_EQ(d.interpreter().arena_bytes(), most) << "ample room should give the speed plan";
  });
}

TEST(ModelArena, EveryBudgetForOneModel) {
  Random random(0);
  const ref::Graph graph = small_classifier(random, 64);
  Sample sample(graph);
  Deployment d(serialize(file_of(graph)), {Plan::kFastestThatFits}, random);
  const size_t least = d.arena_bytes_for(Plan::kMemory);
  const size_t most = d.arena_bytes_for(Plan::kSpeed);
  ASSERT_LT(least, most);
  size_t used = 0;
  for (size_t budget = 0; budget <= most && !HasFailure(); ++budget) {
    const Trace trace("budget " + std::to_string(budget));
    const Status status = d.load(budget);
    if (budget < least) {
      ASSERT_TRUE(
          failed_with(status, Code::kArenaTooSmall, std::to_string(d.interpreter().arena_bytes())));
      ASSERT_GT(d.interpreter().arena_bytes(), budget);
      continue;
    }
    ASSERT_TRUE(succeeded(status));
    // Each new size is a new plan.
    if (std::exchange(used, d.interpreter().arena_bytes()) != d.interpreter().arena_bytes())
      d.check(sample);
  }
}

TEST(ModelArena, FollowingTheAdviceFromNothingSoonLoads) {
  const auto follow = [](Deployment& d, Plan, Random& random) {
    size_t bytes = random.between(0, 300);
    for (int refusals = 0; refusals < 2 && d.load(bytes).code() == Code::kArenaTooSmall;
         ++refusals) {
      bytes = d.stated_arena_bytes();
    }
    EXPECT_TRUE(succeeded(d.load(bytes)));
  };
  for_each_deployment(500, {Plan::kSpeed, Plan::kMemory, Plan::kFastestThatFits}, follow);
}

TEST(ModelArena, InspectStatesTheSameSizeAsLoading) {
  for_each_seed(50, [](Random& random) {
    const Bytes model = serialize(file_of(random_graph(random)));
    const GuardedBuffer workspace(1 << 16, random);
    Options options;
    options.plan = random.pick({Plan::kSpeed, Plan::kMemory});
    ModelReport report;
    ASSERT_TRUE(succeeded(
        inspect(model.data(), model.size(), workspace.memory(), kMaxBytes, options, &report)));
    EXPECT_EQ(report.arena_bytes, Deployment(model, {}, random).arena_bytes_for(options.plan));
    EXPECT_LE(report.activation_bytes, report.arena_bytes);
  });
}

size_t classifier_arena(int height, const Settings& settings) {
  Random random(0);
  return Deployment(serialize(file_of(small_classifier(random, height))), settings, random)
      .arena_bytes_for(settings.plan);
}

TEST(ModelArena, ARowFedModelThatStreamsToItsEndNeedsNoMoreForATallerImage) {
  Settings settings{Plan::kMemory};
  settings.row_fed = true;
  EXPECT_EQ(classifier_arena(800, settings), classifier_arena(200, settings));
}

TEST(ModelArena, StreamingLeavesLittleButTheInput) {
  constexpr int kHeight = 2000;
  constexpr size_t kInputBytes = size_t{kHeight} * 8 * 3;
  Settings settings{Plan::kMemory};
  EXPECT_LT(classifier_arena(kHeight, settings), kInputBytes * 5 / 4);
  settings.bind_inputs = true;
  EXPECT_LT(classifier_arena(kHeight, settings), kInputBytes / 4);
}

}  // namespace
}  // namespace tarn::test

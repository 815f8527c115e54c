// Interpreters don't disturb each other, and an inference leaves no trace on the next.
#include <algorithm>
#include <thread>

#include "models/random_graph.h"
#include "models/schedules.h"
#include "support/trace.h"

namespace tarn::test {
namespace {

// The inner interpreter loads and runs between any two steps of the outer one.
TEST(ModelIsolation, AnotherInterpreterMayRunInTheMiddleOfAnInference) {
  for_each_seed(10, [](Random& random) {
    const ref::Graph outer_graph = small_classifier(random);
    const ref::Graph inner_graph = small_classifier(random, 6);
    Sample outer_sample(outer_graph);
    Sample inner_sample(inner_graph);
    Deployment outer(serialize(file_of(outer_graph)), random_settings(random), random);
    Deployment inner(serialize(file_of(inner_graph)), random_settings(random), random);
    ASSERT_TRUE(succeeded(outer.load()));
    ASSERT_TRUE(succeeded(outer.infer(outer_sample, [&] {
      EXPECT_TRUE(succeeded(inner.load()));
      inner.check(inner_sample);
      return !HasFailure();
    })));
    const auto* data = static_cast<const uint8_t*>(outer.interpreter().output(0).data);
    EXPECT_TRUE(outer_sample.outputs[0].is_met_by({data, data + outer_sample.outputs[0].bytes()}));
  });
}

TEST(ModelIsolation, ThreadsMayShareAModel) {
  Random random(0);
  const ref::Graph graph = small_classifier(random, 60);
  const Bytes model = serialize(file_of(graph));
  const auto count_right = [&model](const Sample& sample, Plan plan, int* right) {
    const Bytes input = encode(sample.inputs[0]);
    const Bytes wanted = encode(sample.outputs[0].tensor());
    Bytes arena(100000);
    Options options;
    options.plan = plan;
    for (int i = 0; i < 200; ++i) {
      Interpreter interpreter;
      const bool ran =
          interpreter.load(model.data(), model.size(), arena.data(), arena.size(), options).ok() &&
          interpreter.set_input<void>(0, input.data(), input.size()).ok() &&
          interpreter.invoke().ok();
      const auto* output = static_cast<const uint8_t*>(interpreter.output(0).data);
      if (ran && std::equal(wanted.begin(), wanted.end(), output)) ++*right;
    }
  };
  int right[2] = {};
  std::thread other(count_right, Sample(graph, random), Plan::kMemory, &right[0]);
  count_right(Sample(graph, random), Plan::kSpeed, &right[1]);
  other.join();
  EXPECT_EQ(right[0], 200);
  EXPECT_EQ(right[1], 200);
}

// Small, since each plan gets a third of the million. The memory plan streams it.
ref::Graph tiny_classifier(Random& random) {
  GraphBuilder g(random);
  int x = g.convolution(g.input(ref::Type::kInt8, {1, 6, 4, 1}), {2, 2}, 16);
  x = g.pool(ref::Op::kMaxPool, x, {2, 2, 2, 2});
  return g.finish({g.fully_connected(g.mean(x, {1, 2}), 16, 8)});
}

TEST(ModelEndurance, AMillionInferencesChangeNeitherResultsNorMemory) {
  constexpr int kRounds = 1'000'000 / 6 + 1;
  Random random(0);
  const ref::Graph graph = tiny_classifier(random);
  const Bytes file = serialize(file_of(graph));
  const Sample samples[] = {Sample(graph), Sample(graph, random)};
  const Bytes inputs[] = {encode(samples[0].inputs[0]), encode(samples[1].inputs[0])};
  const Bytes outputs[] = {encode(samples[0].outputs[0].tensor()),
                           encode(samples[1].outputs[0].tensor())};
  ASSERT_NE(outputs[0], outputs[1]);

  for (const auto& [plan, bank_bytes] :
       {std::pair{Plan::kSpeed, 0}, {Plan::kMemory, 0}, {Plan::kSpeed, 400}}) {
    const Trace trace("a bank of " + std::to_string(bank_bytes) + " bytes");
    Bytes model = file;
    Bytes arena(20000);
    Bytes bank(bank_bytes);
    Options options{plan};
    options.fast_memory[0] = {bank.data(), bank.size()};
    Interpreter interpreter;
    ASSERT_TRUE(succeeded(
        interpreter.load(model.data(), model.size(), arena.data(), arena.size(), options)));
    const auto* const output = static_cast<const uint8_t*>(interpreter.output(0).data);
    const auto is_right = [&](int sample) {
      return interpreter.set_input<void>(0, inputs[sample].data(), inputs[sample].size()).ok() &&
             interpreter.invoke().ok() &&
             std::equal(outputs[sample].begin(), outputs[sample].end(), output);
    };
    ASSERT_TRUE(is_right(0) && is_right(1));
    const Bytes memories[] = {arena, bank};
    int round = 0;
    while (round < kRounds && is_right(0) && is_right(1)) ++round;
    EXPECT_EQ(round, kRounds);
    EXPECT_TRUE(arena == memories[0] && bank == memories[1] && model == file);
  }
}

}  // namespace
}  // namespace tarn::test

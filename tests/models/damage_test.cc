// Models damaged at random are refused with a message, or run within their memories.
#include <cstring>

#include "models/mutations.h"
#include "models/random_graph.h"
#include "models/schedules.h"
#include "support/backends.h"
#include "support/trace.h"

namespace tarn::test {
namespace {

// Small weights, so that most of the file is structure. Only the fuzzer damages state,
// control flow and custom operators.
ref::Graph assorted_graph(Random& random) {
  GraphBuilder g(random);
  const bool quantized = !random.one_in(3);
  int x = g.input(ref::Type::kFloat32, {1, 8, 5, 2});
  if (quantized) x = g.node({ref::Op::kQuantize, {x}}, {ref::Type::kInt8, {0.02F, 3}});
  x = g.leaky_relu(g.convolution(x, {3, 2, 1, 1, true}, 3), 0.1F);
  x = g.binary(ref::Op::kAdd, x, g.depthwise(x, {2, 2, 1, 1, true}, 1));
  x = g.pool(random.pick({ref::Op::kAveragePool, ref::Op::kMaxPool}), x, {3, 2, 2, 1, true});
  x = g.binary(ref::Op::kMultiply, x, g.mean(x, {1, 2}, true));
  const int best = g.node({ref::Op::kArgMax, {x, g.numbers({2})}}, {ref::Type::kInt32});
  x = g.softmax(g.fully_connected(g.reshape(x, {-1, 6}), 6, 2));
  return g.finish({quantized ? g.node({ref::Op::kDequantize, {x}}, {}) : x, best});
}

// Guard pages and the sanitizers judge safety. This judges what the caller is told.
class Trial {
 public:
  explicit Trial(Random& random)
      : random_(random), arena_(60000, random), bank_(random.spread_between(100, 3000), random) {}

  void run(const Bytes& bytes) {
    const GuardedBuffer model(bytes, random_);
    Options options;
    options.plan = random_.pick({Plan::kSpeed, Plan::kMemory, Plan::kFastestThatFits});
    options.backend = random_.pick_from(all_backends());
    options.row_fed = random_.one_in(4);
    if (random_.one_in(3)) options.fast_memory[0] = bank_.memory();
    Interpreter interpreter;
    const Status status =
        interpreter.load(model.data(), model.size(), arena_.data(), arena_.size(), options);
    if (!status.ok()) {
      ASSERT_GT(std::strlen(status.message()), 10U);
      return;
    }
    ++loaded_;
    ASSERT_LE(interpreter.arena_bytes(), arena_.size());
    invoke(interpreter);
    for (size_t i = 0; i < interpreter.output_count(); ++i) {
      const OutputTensor output = interpreter.output(i);
      ASSERT_EQ(output.bytes, static_cast<size_t>(output.shape.count() * size_of(output.type)));
      ASSERT_TRUE(holds(arena_, output) || holds(bank_, output) || holds(model, output));
    }
  }

  int loaded() const { return loaded_; }

 private:
  static bool holds(const GuardedBuffer& buffer, const OutputTensor& tensor) {
    const size_t offset =
        reinterpret_cast<uintptr_t>(tensor.data) - reinterpret_cast<uintptr_t>(buffer.data());
    return tensor.bytes == 0 || (offset < buffer.size() && tensor.bytes <= buffer.size() - offset);
  }

  void invoke(Interpreter& interpreter) {
    for (size_t i = 0; i < interpreter.input_count(); ++i) {
      const InputTensor input = interpreter.input(i);
      if (input.data != nullptr) random_.fill(static_cast<uint8_t*>(input.data), input.bytes);
    }
    // A damaged size can make a sound model that runs for very long.
    calls_left_ = 3000;
    Callbacks callbacks;
    callbacks.context = this;
    callbacks.keep_going = [](void* self) { return --static_cast<Trial*>(self)->calls_left_ > 0; };
    callbacks.feed_row = [](void* self, int32_t /*row*/, void* to, size_t bytes) {
      Trial& trial = *static_cast<Trial*>(self);
      trial.random_.fill(static_cast<uint8_t*>(to), bytes);
      return --trial.calls_left_ > 0;
    };
    const Status status = interpreter.invoke(callbacks);
    EXPECT_TRUE(status.ok() || status.code() == Code::kInvalidInput || calls_left_ <= 0)
        << status.message();
  }

  Random& random_;
  GuardedBuffer arena_;
  GuardedBuffer bank_;
  int loaded_ = 0;
  int calls_left_ = 0;
};

void damage_bytes(Bytes& model, Random& random) {
  const size_t at = random.between64(0, model.size() - 1);
  if (random.one_in(3)) {
    const int32_t number = awkward_number(random);
    std::memcpy(&model[at / 4 * 4], &number, sizeof number);
  } else {
    model[at] ^= random.one_in(2) ? 1 << random.between(0, 7) : random.between(1, 255);
  }
}

// `damaged` makes one damaged copy of the file.
void check_damage(int seeds,
                  const std::function<Bytes(const ModelFile&, const Bytes&, Random&)>& damaged) {
  constexpr int kCopies = 300;
  for_each_seed(seeds, [&](Random& random) {
    ModelFile file = file_of(assorted_graph(random));
    // With no stored shapes to contradict, changed sizes reach the kernels.
    if (!random.one_in(3)) leave_shapes_open(file);
    const Bytes sound = serialize(file);
    Trial trial(random);
    for (int copy = 0; copy < kCopies && !::testing::Test::HasFailure(); ++copy) {
      const Trace trace("damaged copy " + std::to_string(copy));
      trial.run(damaged(file, sound, random));
    }
    EXPECT_GT(trial.loaded(), 0) << "no damage got as far as an inference";
    EXPECT_LT(trial.loaded(), kCopies) << "no damage was noticed";
  });
}

TEST(ModelDamage, ChangedBytes) {
  check_damage(40, [](const ModelFile& /*file*/, Bytes model, Random& random) {
    for (int changes = random.spread_between(1, 4); changes > 0; --changes)
      damage_bytes(model, random);
    return model;
  });
}

TEST(ModelDamage, ChangedFields) {
  check_damage(40, [](ModelFile file, const Bytes& /*model*/, Random& random) {
    mutate(file, random);
    return serialize(file);
  });
}

// The last bytes may be padding that nothing reads. Then the results must still be right.
TEST(ModelDamage, CutShortAtEveryLength) {
  for_each_seed(2, [](Random& random) {
    const ref::Graph graph = small_classifier(random);
    Sample sample(graph);
    for (Bytes model = serialize(file_of(graph)); !model.empty() && !HasFailure();) {
      model.pop_back();
      const Trace trace("the first " + std::to_string(model.size()) + " bytes");
      Deployment deployment(model, {Plan::kMemory}, random);
      const Status status = deployment.load(20000);
      if (status.ok()) {
        deployment.check(sample);
      } else {
        EXPECT_TRUE(failed_with(status, Code::kInvalidModel, "short|empty"));
      }
    }
  });
}

}  // namespace
}  // namespace tarn::test

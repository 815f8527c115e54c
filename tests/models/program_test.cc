// Programs themselves: jumps and the persistent space, the verifier, and sameness of the bytes.
#include <gtest/gtest.h>

#include <cstddef>
#include <functional>

#include "aot/compile.h"
#include "models/graph_file.h"
#include "models/random_graph.h"
#include "support/expectation.h"
#include "support/plan_verifier.h"
#include "support/random.h"

namespace tarn::test {
namespace {

// Takes n and a sum. Gives n - 1, the sum plus n, and whether n - 1 is positive.
constexpr Kernel kCountDown{
    [](const void* /*params*/) {
      static constexpr int32_t kOperandBytes[] = {4, 4, 4, 4, 1};
      Layout layout;
      layout.input_count = 2;
      layout.operand_bytes = kOperandBytes;
      layout.divisible = false;
      return layout;
    },
    nullptr,
    [](const void* /*params*/, const Operands& operands, const Work& /*work*/) {
      const auto address = [&](int32_t i) { return load<uint8_t*>(operands.scratch, i); };
      const auto n = load<int32_t>(address(0));
      store(address(3), 0, load<int32_t>(address(1)) + n);
      store(address(2), 0, n - 1);
      *address(4) = n > 1 ? 1 : 0;
      return Status{};
    }};

// do { sum += n; } while (--n > 0), where n is the input and the sum outlives the inference.
class SummingLoop {
 public:
  SummingLoop() {
    Program& p = block_.program;
    p.values_offset = offsetof(Block, values);
    p.steps_offset = offsetof(Block, step);
    p.stages_offset = offsetof(Block, stages);
    p.input_count = p.output_count = p.step_count = 1;
    p.value_count = 5;
    p.stage_count = p.inference_stage_count = 3;

    Step& step = block_.step;
    step.params = offsetof(Block, inputs) + sizeof block_.inputs;
    step.scratch = 8;
    step.kernel = 0;
    step.operator_index = 0;
    step.first_output = 2;
    step.input_count = 2;
    step.output_count = 3;

    Stage* const stages = block_.stages;
    stages[0].step_count = 1;
    stages[1].kind = StageKind::kJumpIfFalse;
    stages[1].condition = 4;
    stages[1].target = 3;
    stages[2].kind = StageKind::kJump;
    stages[2].target = 0;

    model_ = {reinterpret_cast<const uint8_t*>(&block_),
              nullptr,
              &kDispatch,
              {},
              {0, sizeof persistent_, sizeof arena_, 8}};
    EXPECT_TRUE(succeeded(
        model_.load(interpreter_, {persistent_, sizeof persistent_}, {arena_, sizeof arena_}, {})));
  }

  Status run(int32_t n, const Callbacks& callbacks = {}) {
    memset(arena_, 0xEE, sizeof arena_);
    TARN_TRY(interpreter_.set_input(0, &n, sizeof n));
    return interpreter_.invoke(callbacks);
  }
  int32_t sum() const { return *interpreter_.output(0).as<int32_t>(); }

 private:
  static constexpr const void* kDispatch = &kCountDown;
  static constexpr Value kN{0, 0, Space::kArena, 4};
  static constexpr Value kSum{sizeof(Instance), 0, Space::kPersistent, 4};

  struct Block {
    Program program;
    Port ports[2]{{Source::value(0), Port::kNoName, {}, {}, 0, Type::kInt32, 0, 0},
                  {Source::value(3), Port::kNoName, {}, {}, 0, Type::kInt32, 0, 0}};
    Value values[5]{kN, kSum, kN, kSum, {4, 0, Space::kArena, 1}};
    Step step;
    Stage stages[3];
    Source inputs[2]{Source::value(0), Source::value(1)};
  } block_;
  alignas(8) uint8_t persistent_[sizeof(Instance) + 8] = {};
  alignas(8) uint8_t arena_[64] = {};
  CompiledModel model_{};
  Interpreter interpreter_;
};

TEST(ModelProgram, StagesLoopAndThePersistentSpaceOutlivesAnInference) {
  SummingLoop loop;
  ASSERT_TRUE(succeeded(loop.run(4)));
  EXPECT_EQ(loop.sum(), 4 + 3 + 2 + 1);
  ASSERT_TRUE(succeeded(loop.run(1)));
  EXPECT_EQ(loop.sum(), 10 + 1);
}

TEST(ModelProgram, ALoopCanBeCancelled) {
  SummingLoop loop;
  int32_t questions = 0;
  Callbacks callbacks;
  callbacks.context = &questions;
  callbacks.keep_going = [](void* count) { return ++*static_cast<int32_t*>(count) < 100; };
  EXPECT_EQ(loop.run(1'000'000, callbacks).code(), Code::kCancelled);
  EXPECT_EQ(questions, 100);
}

aot::Image compile(const Bytes& model, Plan plan) {
  Options options;
  options.plan = plan;
  aot::Compilation compilation = aot::compile({model.data(), model.size(), options});
  EXPECT_TRUE(succeeded(compilation.status()));
  return std::move(compilation.image);
}

TEST(ModelProgram, CompilingAgainGivesTheSameBytes) {
  for_each_seed(50, [](Random& random) {
    const Bytes model = serialize(file_of(random_graph(random)));
    const Plan plan = random.pick({Plan::kSpeed, Plan::kMemory});
    const aot::Image first = compile(model, plan);
    const aot::Image second = compile(Bytes(model), plan);
    EXPECT_EQ(first.program, second.program);
    EXPECT_EQ(first.constants, second.constants);
  });
}

template <class T>
Span<T> writable(Span<const T> records) {
  return {const_cast<T*>(records.data), records.size};
}

void expect_fault(const char* words, Plan plan, const std::function<void(aot::Image&)>& damage) {
  Random random(0);
  aot::Image image = compile(serialize(file_of(small_classifier(random, 64))), plan);
  ASSERT_EQ(verify_plan(image), "");
  damage(image);
  EXPECT_PRED_FORMAT2(::testing::IsSubstring, words, verify_plan(image));
}

TEST(ModelProgram, TheVerifierFindsEachKindOfFault) {
  expect_fault("leaves its space", Plan::kSpeed, [](aot::Image& i) { i.needs.arena_bytes /= 2; });
  expect_fault("leaves its space", Plan::kSpeed, [](aot::Image& i) { i.needs.constant_bytes = 8; });
  expect_fault("overwritten", Plan::kSpeed, [](aot::Image& i) {
    for (Value& value : writable(i.header().values())) value.offset = 0;
  });
  expect_fault("overwritten", Plan::kMemory, [](aot::Image& i) {
    for (Value& value : writable(i.header().values())) {
      value.line_buffer_rows = std::min<uint16_t>(value.line_buffer_rows, 1);
    }
  });
  const auto jump_to = [](int32_t target) {
    return [target](aot::Image& i) {
      Stage& first = writable(i.header().stages())[0];
      first.kind = StageKind::kJump;
      first.target = target;
    };
  };
  expect_fault("unwritten", Plan::kSpeed, jump_to(1));
  expect_fault("no way out", Plan::kSpeed, jump_to(0));
  expect_fault("leaves the program", Plan::kSpeed, jump_to(1000));
}

}  // namespace
}  // namespace tarn::test

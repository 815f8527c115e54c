// The C API: the oracle's results, and an error for each misuse.
#include "tarn/c_api.h"

#include <atomic>
#include <cstring>
#include <thread>

#include "models/random_graph.h"
#include "models/schedules.h"
#include "support/random_tensors.h"

namespace tarn::test {
namespace {

::testing::AssertionResult gives(TarnStatus status, TarnCode code, const char* words = "") {
  if (status.code == code && std::strstr(status.message, words) != nullptr) {
    return ::testing::AssertionSuccess();
  }
  return ::testing::AssertionFailure() << "code " << status.code << ": " << status.message;
}

::testing::AssertionResult works(TarnStatus status) { return gives(status, TARN_OK); }

::testing::AssertionResult refused(TarnStatus status, const char* words) {
  return gives(status, TARN_INVALID_ARGUMENT, words);
}

class ModelCApi : public ::testing::Test {
 protected:
  TarnStatus load() {
    return tarn_load(&interpreter, model.data(), model.size(), arena.data(), arena.size(),
                     &options);
  }
  TarnStatus set() {
    return tarn_set_input(&interpreter, 0, TARN_INT8, input.data(), input.size());
  }
  TarnStatus invoke() { return tarn_invoke(&interpreter, nullptr); }
  TarnStatus get() { return get_into(output.data(), output.size()); }
  TarnStatus get_into(void* data, size_t bytes) {
    return tarn_get_output(&interpreter, 0, TARN_INT8, data, bytes);
  }

  void expect_the_right_output() {
    ASSERT_TRUE(works(get()));
    EXPECT_TRUE(sample.outputs[0].is_met_by(output));
  }

  void expect_a_right_inference() {
    ASSERT_TRUE(works(set()));
    ASSERT_TRUE(works(invoke()));
    expect_the_right_output();
  }

  void expect_every_call_to_give(TarnInterpreter* holder, TarnCode code, const char* words) {
    TarnTensor tensor;
    EXPECT_TRUE(gives(tarn_invoke(holder, nullptr), code, words));
    EXPECT_TRUE(gives(tarn_input(holder, 0, &tensor), code, words));
    EXPECT_TRUE(gives(tarn_output(holder, 0, &tensor), code, words));
    EXPECT_EQ(tensor.data, nullptr);
    EXPECT_STREQ(tensor.name, "");
    for (const auto give : {tarn_set_input, tarn_bind_input}) {
      EXPECT_TRUE(gives(give(holder, 0, TARN_INT8, input.data(), input.size()), code, words));
    }
    for (const auto take : {tarn_get_output, tarn_bind_output}) {
      EXPECT_TRUE(gives(take(holder, 0, TARN_INT8, output.data(), output.size()), code, words));
    }
  }

  void expect_nothing_loaded(TarnInterpreter* holder) {
    expect_every_call_to_give(holder, TARN_INVALID_ARGUMENT, "no model");
  }

  Random random{0};
  ref::Graph graph = small_classifier(random);
  Sample sample{graph};
  Bytes model = serialize(file_of(graph));
  Bytes input = encode(sample.inputs[0]);
  Bytes output = Bytes(sample.outputs[0].bytes());
  Bytes arena = Bytes(100000);
  TarnOptions options = {};
  TarnInterpreter interpreter = {};
};

TEST_F(ModelCApi, RunsInEveryPlanWithAndWithoutAFastBank) {
  const GuardedBuffer bank(512, random);
  for (const size_t bank_bytes : {size_t{0}, bank.size()}) {
    for (const TarnPlan plan : {TARN_PLAN_FASTEST_THAT_FITS, TARN_PLAN_SPEED, TARN_PLAN_MEMORY}) {
      options.plan = plan;
      options.fast_memory[3] = {bank.data(), bank_bytes};
      const Bytes before = bank.contents();
      ASSERT_TRUE(works(load()));
      expect_a_right_inference();
      if (plan == TARN_PLAN_FASTEST_THAT_FITS) {
        EXPECT_EQ(bank.contents() != before, bank_bytes > 0);
      }
    }
  }
}

TEST_F(ModelCApi, DescribesTheModel) {
  ASSERT_TRUE(works(load()));
  TarnInfo info;
  ASSERT_TRUE(works(tarn_info(&interpreter, &info)));
  EXPECT_EQ(info.input_count, 1U);
  EXPECT_EQ(info.output_count, 1U);
  EXPECT_STREQ(info.backend, name_of(fastest_backend()));

  TarnTensor tensor;
  ASSERT_TRUE(works(tarn_input(&interpreter, 0, &tensor)));
  EXPECT_STREQ(tensor.name, "t0");
  EXPECT_EQ(tensor.type, TARN_INT8);
  EXPECT_EQ(std::vector(tensor.dims, tensor.dims + tensor.rank), (std::vector{1, 12, 8, 3}));
  EXPECT_EQ(tensor.scale, sample.inputs[0].quantization.scale);
  EXPECT_EQ(tensor.zero_point, sample.inputs[0].quantization.zero_point);
  ASSERT_EQ(tensor.bytes, input.size());

  std::memcpy(tensor.data, input.data(), tensor.bytes);
  ASSERT_TRUE(works(invoke()));
  ASSERT_TRUE(works(tarn_output(&interpreter, 0, &tensor)));
  const auto* data = static_cast<const uint8_t*>(tensor.data);
  EXPECT_TRUE(sample.outputs[0].is_met_by(Bytes(data, data + tensor.bytes)));
}

TEST_F(ModelCApi, BoundTensors) {
  options.bind_inputs = options.bind_outputs = true;
  ASSERT_TRUE(works(load()));
  EXPECT_TRUE(refused(invoke(), "bound"));
  ASSERT_TRUE(works(tarn_bind_input(&interpreter, 0, TARN_INT8, input.data(), input.size())));
  ASSERT_TRUE(works(tarn_bind_output(&interpreter, 0, TARN_INT8, output.data(), output.size())));
  ASSERT_TRUE(works(invoke()));
  EXPECT_TRUE(sample.outputs[0].is_met_by(output));
  EXPECT_EQ(input, encode(sample.inputs[0]));
}

TEST_F(ModelCApi, FedRowsAndCancelling) {
  options.row_fed = true;
  ASSERT_TRUE(works(load()));
  EXPECT_TRUE(refused(invoke(), "feed_row"));
  TarnCallbacks callbacks = {};
  callbacks.context = input.data();
  callbacks.feed_row = [](void* rows, int32_t row, void* to, size_t bytes) {
    std::memcpy(to, static_cast<uint8_t*>(rows) + row * bytes, bytes);
    return true;
  };
  ASSERT_TRUE(works(tarn_invoke(&interpreter, &callbacks)));
  expect_the_right_output();

  callbacks.keep_going = [](void*) { return false; };
  EXPECT_TRUE(gives(tarn_invoke(&interpreter, &callbacks), TARN_CANCELLED));
  EXPECT_TRUE(refused(get(), "invoke"));
}

TEST_F(ModelCApi, ZerosNoiseAndCopiesHaveNoModel) {
  expect_nothing_loaded(&interpreter);
  std::memset(&interpreter, 0xA5, sizeof interpreter);
  expect_nothing_loaded(&interpreter);
  ASSERT_TRUE(works(load()));
  TarnInterpreter copy = interpreter;
  expect_nothing_loaded(&copy);
  expect_a_right_inference();
}

TEST_F(ModelCApi, NullPointers) {
  expect_every_call_to_give(nullptr, TARN_INVALID_ARGUMENT, "null");
  const size_t bytes = model.size();
  EXPECT_TRUE(refused(tarn_load(nullptr, model.data(), bytes, arena.data(), 9, nullptr), "null"));
  EXPECT_TRUE(refused(tarn_load(&interpreter, nullptr, bytes, arena.data(), 9, nullptr), "null"));
  EXPECT_TRUE(refused(tarn_load(&interpreter, model.data(), bytes, nullptr, 9, nullptr), "null"));
  ASSERT_TRUE(works(load()));
  expect_a_right_inference();
  EXPECT_TRUE(refused(tarn_info(&interpreter, nullptr), "null"));
  EXPECT_TRUE(refused(tarn_input(&interpreter, 0, nullptr), "null"));
  EXPECT_TRUE(refused(tarn_set_input(&interpreter, 0, TARN_INT8, nullptr, input.size()), "null"));
  EXPECT_TRUE(refused(get_into(nullptr, output.size()), "null"));
}

TEST_F(ModelCApi, WrongIndicesTypesAndSizesChangeNothing) {
  ASSERT_TRUE(works(load()));
  expect_a_right_inference();
  for (const size_t index : {size_t{1}, SIZE_MAX}) {
    TarnTensor tensor;
    EXPECT_TRUE(refused(tarn_input(&interpreter, index, &tensor), "index"));
    EXPECT_TRUE(refused(tarn_output(&interpreter, index, &tensor), "index"));
  }
  for (const TarnType type : {TarnType{TARN_UINT8}, -1, 256 + TARN_INT8}) {
    EXPECT_TRUE(refused(tarn_set_input(&interpreter, 0, type, input.data(), input.size()), "type"));
    EXPECT_TRUE(
        refused(tarn_get_output(&interpreter, 0, type, output.data(), output.size()), "type"));
  }
  EXPECT_TRUE(refused(tarn_set_input(&interpreter, 0, TARN_INT8, input.data(), 4), "bytes"));
  EXPECT_TRUE(refused(get_into(output.data(), output.size() - 1), "bytes"));
  expect_the_right_output();
}

TEST_F(ModelCApi, OverlappingBuffers) {
  EXPECT_TRUE(refused(tarn_load(&interpreter, model.data(), model.size(), &interpreter,
                                sizeof interpreter, nullptr),
                      "overlap"));
  ASSERT_TRUE(works(load()));
  expect_a_right_inference();
  for (void* place : std::initializer_list<void*>{arena.data(), model.data(), &interpreter}) {
    EXPECT_TRUE(refused(get_into(place, output.size()), "overlap"));
  }
  expect_a_right_inference();
}

TEST_F(ModelCApi, StaleOutputsAreRefused) {
  ASSERT_TRUE(works(load()));
  EXPECT_TRUE(refused(get(), "invoke"));
  expect_a_right_inference();
  ASSERT_TRUE(works(set()));
  EXPECT_TRUE(refused(get(), "invoke"));
}

TEST_F(ModelCApi, AFailedLoadLeavesItEmptyAndReady) {
  for (const TarnPlan plan : {-1, 3, 256}) {
    ASSERT_TRUE(works(load()));
    options.plan = plan;
    EXPECT_TRUE(refused(load(), "plan"));
    expect_nothing_loaded(&interpreter);
    options.plan = TARN_PLAN_SPEED;
  }
  EXPECT_TRUE(gives(tarn_load(&interpreter, model.data(), 20, arena.data(), arena.size(), nullptr),
                    TARN_INVALID_MODEL));
  expect_nothing_loaded(&interpreter);
  ASSERT_TRUE(works(load()));
  expect_a_right_inference();
}

TEST_F(ModelCApi, TooSmallAnArenaGivesTheSizeToTry) {
  ASSERT_TRUE(works(load()));
  TarnInfo needed;
  ASSERT_TRUE(works(tarn_info(&interpreter, &needed)));
  options.plan = TARN_PLAN_SPEED;
  arena.resize(needed.arena_bytes - 1);
  EXPECT_TRUE(gives(load(), TARN_ARENA_TOO_SMALL));
  TarnInfo asked;
  ASSERT_TRUE(works(tarn_info(&interpreter, &asked)));
  ASSERT_EQ(asked.arena_bytes, needed.arena_bytes);
  arena.resize(asked.arena_bytes);
  ASSERT_TRUE(works(load()));
  expect_a_right_inference();
}

TEST_F(ModelCApi, CallsFromACallbackAreRefused) {
  ASSERT_TRUE(works(load()));
  ASSERT_TRUE(works(set()));
  int calls = 0;
  std::function<void()> meddle = [&] {
    ++calls;
    EXPECT_TRUE(gives(load(), TARN_BUSY));
    expect_every_call_to_give(&interpreter, TARN_BUSY, "in use");
  };
  TarnCallbacks callbacks = {};
  callbacks.context = &meddle;
  callbacks.keep_going = [](void* context) {
    (*static_cast<std::function<void()>*>(context))();
    return true;
  };
  ASSERT_TRUE(works(tarn_invoke(&interpreter, &callbacks)));
  EXPECT_GT(calls, 0);
  expect_the_right_output();
}

TEST_F(ModelCApi, ThreadsThatShareAnInterpreterGetErrorsOrRightResults) {
  options.bind_inputs = true;
  ASSERT_TRUE(works(load()));
  std::atomic<int> results = 0;
  std::vector<Bytes> outputs(4, output);
  const auto work = [&](Bytes& mine) {
    // Each thread needs a result of its own, and none may stop meddling until all have many.
    for (int round = 0, got = 0; got == 0 || results < 300; ++round) {
      if (round % 16 == 15) std::ignore = load();
      std::ignore = tarn_bind_input(&interpreter, 0, TARN_INT8, input.data(), input.size());
      std::ignore = invoke();
      Bytes now(mine.size());
      if (get_into(now.data(), now.size()).code == TARN_OK) {
        EXPECT_TRUE(got++ == 0 || now == mine);
        mine = now;
        ++results;
      }
      std::this_thread::yield();
    }
  };
  std::vector<std::thread> threads;
  threads.reserve(outputs.size());
  for (Bytes& mine : outputs) threads.emplace_back(work, std::ref(mine));
  for (std::thread& thread : threads) thread.join();
  for (const Bytes& mine : outputs) EXPECT_TRUE(sample.outputs[0].is_met_by(mine));
}

}  // namespace
}  // namespace tarn::test

// TFLM's interface over Tarn. Between them, these tests use every name of the layer.
#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>
#include <iterator>
#include <random>

#include "tensorflow/lite/c/common.h"
#include "tensorflow/lite/micro/all_ops_resolver.h"
#include "tensorflow/lite/micro/debug_log.h"
#include "tensorflow/lite/micro/micro_error_reporter.h"
#include "tensorflow/lite/micro/micro_profiler.h"
#include "tensorflow/lite/micro/micro_time.h"
#include "tensorflow/lite/micro/recording_micro_interpreter.h"
#include "tensorflow/lite/micro/system_setup.h"
#include "tensorflow/lite/version.h"

namespace {

std::string logged;
uint32_t ticks = 0;

}  // namespace

// A board's port.
// NOLINTBEGIN(readability-identifier-naming)
void DebugLog(const char* format, va_list arguments) {
  char text[1000];
  DebugVsnprintf(text, sizeof text, format, arguments);
  logged += text;
}
uint32_t tflite::ticks_per_second() { return 100; }
uint32_t tflite::GetCurrentTimeTicks() { return ++ticks; }
// NOLINTEND(readability-identifier-naming)

namespace {

using Bytes = std::vector<uint8_t>;
using tflite::GetModel;
using tflite::MicroInterpreter;

Bytes example(const std::string& path) {
  std::ifstream file(TARN_EXAMPLES "/" + path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

Bytes random_bytes(size_t count, uint32_t seed) {
  Bytes bytes(count);
  std::generate(bytes.begin(), bytes.end(), std::minstd_rand(seed));
  return bytes;
}

// The first output after each of some steps, through Tarn's own interface.
std::vector<Bytes> expected_of(const Bytes& model, uint32_t steps) {
  Bytes arena(1 << 18);
  tarn::Interpreter interpreter;
  EXPECT_TRUE(interpreter.load(model.data(), model.size(), arena.data(), arena.size()).ok());
  std::vector<Bytes> outputs;
  for (uint32_t step = 1; step <= steps; ++step) {
    const Bytes input = random_bytes(interpreter.input(0).bytes, step);
    EXPECT_TRUE(interpreter.set_input<void>(0, input.data(), input.size()).ok());
    EXPECT_TRUE(interpreter.invoke().ok());
    const auto* output = static_cast<const uint8_t*>(interpreter.output(0).data);
    outputs.emplace_back(output, output + interpreter.output(0).bytes);
  }
  return outputs;
}

// It takes the pointers once, as programs do.
std::vector<Bytes> outputs_of(MicroInterpreter& interpreter, uint32_t steps) {
  if (interpreter.AllocateTensors() != kTfLiteOk) return {};
  uint8_t* const input = interpreter.input(0)->data.uint8;
  const uint8_t* const output = interpreter.output(0)->data.uint8;
  std::vector<Bytes> outputs;
  for (uint32_t step = 1; step <= steps; ++step) {
    const Bytes values = random_bytes(interpreter.input(0)->bytes, step);
    std::copy(values.begin(), values.end(), input);
    EXPECT_EQ(interpreter.Invoke(), kTfLiteOk);
    outputs.emplace_back(output, output + interpreter.output(0)->bytes);
  }
  return outputs;
}

tflite::MicroMutableOpResolver<6> digit_resolver() {
  tflite::MicroMutableOpResolver<6> resolver;
  resolver.AddConv2D(tflite::Register_CONV_2D_INT8());
  resolver.AddDepthwiseConv2D();
  resolver.AddFullyConnected(tflite::Register_FULLY_CONNECTED());
  resolver.AddMaxPool2D();
  resolver.AddMean();
  resolver.Add(tarn::op::kSoftmaxInt8);
  return resolver;
}

class TflmApi : public testing::Test {
 protected:
  TflmApi() { logged.clear(); }

  static bool was_logged(const std::string& words) {
    return logged.find(words) != std::string::npos;
  }

  const Bytes digits = example("digit_reader/digit_reader.tflite");
  const Bytes front_end = example("wake_word/front_end.tflite");
  const Bytes wake_word = example("wake_word/hey_tarn.tflite");
  const tflite::MicroMutableOpResolver<6> resolver = digit_resolver();
  const tflite::AllOpsResolver all;
  Bytes arena = Bytes(1 << 17);
};

TEST_F(TflmApi, RunsAModelAndDescribesItsTensors) {
  tflite::InitializeTarget();
  const tflite::Model* model = GetModel(digits.data());
  EXPECT_EQ(model->version(), uint32_t{TFLITE_SCHEMA_VERSION});
  MicroInterpreter interpreter(model, resolver, arena.data(), arena.size(), nullptr);
  EXPECT_EQ(interpreter.initialization_status(), kTfLiteOk);
  EXPECT_EQ(interpreter.inputs_size(), 1U);
  EXPECT_EQ(interpreter.outputs_size(), 1U);
  ASSERT_EQ(outputs_of(interpreter, 3), expected_of(digits, 3));

  TfLiteTensor* const input = interpreter.input(0);
  EXPECT_EQ(input->type, kTfLiteInt8);
  EXPECT_STREQ(TfLiteTypeGetName(input->type), "INT8");
  EXPECT_EQ(input->bytes, 640U);
  EXPECT_EQ(std::vector(input->dims->data, input->dims->data + input->dims->size),
            (std::vector{1, 32, 20, 1}));
  EXPECT_FLOAT_EQ(input->params.scale, 1.0F / 255);
  EXPECT_EQ(input->params.zero_point, -128);
  EXPECT_EQ(interpreter.input_tensor(0), input);
  EXPECT_EQ(tflite::GetTensorData<int8_t>(input), input->data.int8);
  EXPECT_EQ(interpreter.typed_input_tensor<int8_t>(0), input->data.int8);
  EXPECT_EQ(interpreter.typed_input_tensor<float>(0), nullptr);
  const TfLiteTensor* const output = interpreter.output_tensor(0);
  EXPECT_EQ(interpreter.typed_output_tensor<int8_t>(0), tflite::GetTensorData<int8_t>(output));
  EXPECT_EQ(logged, "");
}

TEST_F(TflmApi, TheUsedBytesAreEnoughAtAnyAddress) {
  for (const size_t budget : {size_t{1} << 17, size_t{30000}, size_t{20000}}) {
    MicroInterpreter first(GetModel(digits.data()), resolver, arena.data(), budget);
    ASSERT_EQ(first.AllocateTensors(), kTfLiteOk) << logged;
    const size_t bytes = first.arena_used_bytes();
    EXPECT_LE(bytes, budget);
    for (const size_t offset : {0, 1, 7, 33}) {
      Bytes exact(offset + bytes);
      MicroInterpreter second(GetModel(digits.data()), resolver, exact.data() + offset, bytes);
      EXPECT_EQ(outputs_of(second, 1), expected_of(digits, 1));
      EXPECT_EQ(second.arena_used_bytes(), bytes);
    }
  }
}

TEST_F(TflmApi, ASmallArenaIsToldASizeThatWorks) {
  size_t bytes = 10;
  for (int tries = 0; tries < 3; ++tries) {
    MicroInterpreter interpreter(GetModel(digits.data()), resolver, arena.data(), bytes);
    if (interpreter.AllocateTensors() == kTfLiteOk) return;
    EXPECT_EQ(interpreter.input(0), nullptr);
    bytes = std::stoul(logged.substr(logged.rfind("try ") + 4));
  }
  FAIL() << logged;
}

TEST_F(TflmApi, ATrustedModelMayLieRightBeforeOrAfterItsArena) {
  for (const bool is_first : {true, false}) {
    const size_t arena_bytes = arena.size() - digits.size();
    uint8_t* const model = arena.data() + (is_first ? 0 : arena_bytes);
    std::copy(digits.begin(), digits.end(), model);
    MicroInterpreter interpreter(GetModel(model), resolver,
                                 arena.data() + (is_first ? digits.size() : 0), arena_bytes);
    EXPECT_EQ(outputs_of(interpreter, 1), expected_of(digits, 1)) << logged;
  }
}

TEST_F(TflmApi, AModelWithALengthIsNotTrusted) {
  const auto whole = GetModel(digits.data(), digits.size());
  EXPECT_EQ(whole->version(), 3U);
  MicroInterpreter sound(whole, resolver, arena.data(), arena.size());
  EXPECT_EQ(outputs_of(sound, 1), expected_of(digits, 1));

  for (size_t bytes = 0; bytes < digits.size() - 100; bytes += 1 + bytes / 8) {
    const Bytes cut(digits.begin(), digits.begin() + static_cast<ptrdiff_t>(bytes));
    const auto model = GetModel(cut.data(), cut.size());
    EXPECT_TRUE(model->version() == 0 || model->version() == 3);
    MicroInterpreter interpreter(model, resolver, arena.data(), arena.size());
    EXPECT_EQ(interpreter.Invoke(), kTfLiteError) << bytes;
  }
  EXPECT_TRUE(was_logged("cut short"));
}

TEST_F(TflmApi, WhatIsNoModelIsRefused) {
  const Bytes text(8, 'x');
  for (const void* file :
       {static_cast<const void*>(text.data()), static_cast<const void*>(nullptr)}) {
    EXPECT_EQ(tflite::ModelFile(GetModel(file)).version(), 0U);
    MicroInterpreter interpreter(GetModel(file), resolver, arena.data(), arena.size());
    EXPECT_EQ(interpreter.inputs_size(), 0U);
    EXPECT_EQ(interpreter.AllocateTensors(), kTfLiteError);
  }
}

TEST_F(TflmApi, EachMissingOperatorIsNamed) {
  tflite::MicroMutableOpResolver<1> one;
  EXPECT_EQ(one.AddConv2D(), kTfLiteOk);
  MicroInterpreter interpreter(GetModel(digits.data()), one, arena.data(), arena.size());
  EXPECT_EQ(interpreter.AllocateTensors(), kTfLiteError);
  for (const char* words : {"MAX_POOL_2D", "SOFTMAX", "add it to the resolver"}) {
    EXPECT_TRUE(was_logged(words)) << logged;
  }
}

TEST_F(TflmApi, AResolverRefusesATwinAndOneTooMany) {
  tflite::MicroMutableOpResolver<2> two;
  EXPECT_EQ(two.AddAdd(), kTfLiteOk);
  EXPECT_EQ(two.AddAdd(tflite::Register_ADD_INT8()), kTfLiteError);
  EXPECT_TRUE(was_logged("already has"));
  EXPECT_EQ(two.AddRfft(tflite::tflm_signal::Register_RFFT_INT16()), kTfLiteOk);
  EXPECT_EQ(two.AddMul(), kTfLiteError);
  EXPECT_TRUE(was_logged("MicroMutableOpResolver<2>"));
  EXPECT_EQ(two.GetRegistrationLength(), 2U);
}

TEST_F(TflmApi, EveryAddFunctionAddsAnotherOperator) {
  tflite::MicroMutableOpResolver<128> every;
#define TARN_TFLM_OPERATOR(add, ...) EXPECT_EQ(every.Add##add(), kTfLiteOk);
#define TARN_TFLM_SIGNAL_OPERATOR TARN_TFLM_OPERATOR
#include "tarn_tflm_api/operator_names.h"
  for (const Bytes* model : {&digits, &front_end, &wake_word}) {
    MicroInterpreter interpreter(GetModel(model->data()), every, arena.data(), arena.size());
    EXPECT_EQ(outputs_of(interpreter, 3), expected_of(*model, 3)) << logged;
  }
}

TEST_F(TflmApi, StateCarriesOnUntilAReset) {
  uint8_t small[1024];
  auto* variables = tflite::MicroResourceVariables::Create(
      tflite::MicroAllocator::Create(small, sizeof small), 20);
  MicroInterpreter interpreter(GetModel(front_end.data()), all, arena.data(), arena.size(),
                               variables);
  const std::vector<Bytes> expected = expected_of(front_end, 8);
  EXPECT_EQ(outputs_of(interpreter, 8), expected);
  EXPECT_NE(outputs_of(interpreter, 8), expected);
  EXPECT_EQ(interpreter.Reset(), kTfLiteOk);
  EXPECT_EQ(outputs_of(interpreter, 8), expected);
  EXPECT_EQ(interpreter.ResetVariableTensors(), kTfLiteOk);
  EXPECT_EQ(outputs_of(interpreter, 8), expected);
}

TEST_F(TflmApi, ModelsShareAnAllocator) {
  auto* allocator = tflite::MicroAllocator::Create(arena.data() + 1, arena.size() - 1);
  MicroInterpreter first(GetModel(digits.data()), all, allocator);
  MicroInterpreter second(GetModel(wake_word.data()), all, allocator);
  ASSERT_EQ(first.AllocateTensors(), kTfLiteOk);
  void* const own = allocator->AllocatePersistentBuffer(100);
  ASSERT_EQ(second.AllocateTensors(), kTfLiteOk);
  EXPECT_EQ(reinterpret_cast<uintptr_t>(own) % 16, 0U);
  memset(own, 0xFF, 100);
  EXPECT_EQ(outputs_of(second, 5), expected_of(wake_word, 5));
  EXPECT_EQ(outputs_of(first, 2), expected_of(digits, 2));
  EXPECT_EQ(first.arena_used_bytes(), allocator->used_bytes());
  EXPECT_EQ(allocator->AllocatePersistentBuffer(arena.size()), nullptr);
  EXPECT_EQ(tflite::MicroAllocator::Create(arena.data(), 4), nullptr);
}

TEST_F(TflmApi, RecordingPrintsTheUsedBytes) {
  tflite::RecordingMicroInterpreter fast(GetModel(digits.data()), all, arena.data(), arena.size());
  EXPECT_EQ(outputs_of(fast, 1), expected_of(digits, 1));
  const size_t fast_bytes = fast.arena_used_bytes();
  fast.GetMicroAllocator().PrintAllocations();
  EXPECT_TRUE(was_logged(std::to_string(fast_bytes) + " of the arena's 131072 bytes"));

  auto* allocator = tflite::RecordingMicroAllocator::Create(arena.data(), arena.size());
  tflite::RecordingMicroInterpreter small(GetModel(digits.data()), all, allocator);
  EXPECT_EQ(outputs_of(small, 1), expected_of(digits, 1));
  EXPECT_LT(small.arena_used_bytes(), fast_bytes);
}

TEST_F(TflmApi, TheProfilerTimesEachOperator) {
  tflite::MicroProfiler profiler;
  MicroInterpreter interpreter(GetModel(digits.data()), all, arena.data(), arena.size(), nullptr,
                               &profiler);
  EXPECT_EQ(outputs_of(interpreter, 1), expected_of(digits, 1));
  // Each event takes one tick of this clock.
  EXPECT_EQ(profiler.GetTotalTicks(), 10U);
  profiler.LogTicksPerTagCsv();
  profiler.Log();
  profiler.LogCsv();
  for (const char* line : {"\nCONV_2D, 4\r", "\"total number of ticks\", 10\r",
                           "\nMEAN took 1 ticks (10 ms).", "\n9,SOFTMAX,1\r"}) {
    EXPECT_TRUE(was_logged(line)) << line << logged;
  }

  profiler.ClearEvents();
  for (int i = 0; i < 5000; ++i) const tflite::ScopedMicroProfiler scope("mine", &profiler);
  profiler.LogTicksPerTagCsv();
  EXPECT_TRUE(was_logged("mine, 5000"));
}

TEST_F(TflmApi, TarnsOptionsApply) {
  const int32_t logits = 22;
  MicroInterpreter interpreter(GetModel(digits.data()), resolver, arena.data(), arena.size());
  interpreter.tarn_options().extra_outputs = &logits;
  interpreter.tarn_options().extra_output_count = 1;
  EXPECT_EQ(outputs_of(interpreter, 1), expected_of(digits, 1));
  ASSERT_EQ(interpreter.outputs_size(), 2U);
  EXPECT_EQ(interpreter.output(1)->data.data, interpreter.tarn_interpreter().output(1).data);
  EXPECT_EQ(interpreter.output(2), nullptr);
  EXPECT_TRUE(was_logged("this index"));
}

TEST_F(TflmApi, OlderProgramsHaveAnErrorReporter) {
  tflite::MicroErrorReporter reporter;
  MicroInterpreter interpreter(GetModel(digits.data()), all, arena.data(), arena.size(), &reporter);
  EXPECT_EQ(outputs_of(interpreter, 1), expected_of(digits, 1));
  TF_LITE_REPORT_ERROR(tflite::GetMicroErrorReporter(), "%d", 1);
  reporter.Report("%s", "two");
  MicroPrintf("%.1f", 3.0);
  EXPECT_EQ(logged, "1\r\ntwo\r\n3.0\r\n");
}

TEST_F(TflmApi, ChecksStopOnlyWhenTheyFail) {
  TFLITE_CHECK_EQ(1, 1);
  TFLITE_CHECK_NE(1, 2);
  TFLITE_CHECK_LE(1, 1);
  TFLITE_CHECK_LT(1, 2);
  TFLITE_CHECK_GE(1, 1);
  TFLITE_CHECK_GT(2, 1);
  TFLITE_DCHECK_EQ(1, 1);
  TFLITE_DCHECK_NE(1, 2);
  TFLITE_DCHECK_LE(1, 1);
  TFLITE_DCHECK_LT(1, 2);
  TFLITE_DCHECK_GE(1, 1);
  TFLITE_DCHECK_GT(2, 1);
  EXPECT_DEATH(TFLITE_CHECK_LE(2, 1), "");
  const auto passes_on = [](TfLiteStatus status) {
    TF_LITE_ENSURE_STATUS(status);
    return kTfLiteOk;
  };
  EXPECT_EQ(passes_on(kTfLiteError), kTfLiteError);
}

}  // namespace

// Runs each model of "job", in which a file follows its size, in three ways: by Interpreter::load,
// and behind TFLM's interface with the operators' general names and with their int8 ones. For each
// way it prints a line: whether it ran, the arena, a checksum of the outputs and the instructions.
#include "common/console.h"
#include "common/measure.h"
#include "job.h"
#include "tarn/base/basics.h"
#include "tensorflow/lite/micro/all_ops_resolver.h"
#include "tensorflow/lite/micro/debug_log.h"
#include "tensorflow/lite/micro/micro_interpreter.h"

// The test finds a failure from the lines.
void DebugLog(const char* /*format*/, va_list /*arguments*/) {}

namespace tarn::board {
namespace {

constexpr size_t kArenaBytes = 2 << 20;

// A list's first entry for an operator counts, so these hide the general forms.
class Int8FirstResolver : public tflite::MicroOpResolver {
 public:
  OperatorList operators() const override {
    static constexpr const NamedOperator* kList[] = {
#define TARN_NAME_INT8(name) &op::name##Int8,
        TARN_EACH_INT8_OPERATOR(TARN_NAME_INT8)
#define TARN_OPERATOR(name, ...) &op::name,
#include "tarn/base/operator_list.h"
    };
    return kList;
  }
};

template <class Invoke>
void report(Interpreter& interpreter, bool is_loaded, Invoke invoke) {
  if (!is_loaded) return print_line("refused 0 0 0");
  fill_inputs(interpreter, Floats::kFinite);
  bool ran = false;
  const Cost cost = measure([&] { ran = invoke(); });
  const uint32_t sum = ran ? checksum_of_outputs(interpreter) : 0;
  print_line("% % % %", ran ? "ran" : "failed", interpreter.arena_bytes(), sum, cost.instructions);
}

void try_with(const tflite::MicroOpResolver& resolver, const uint8_t* model, uint8_t* arena) {
  tflite::MicroInterpreter front(tflite::GetModel(model), resolver, arena, kArenaBytes);
  report(front.tarn_interpreter(), front.AllocateTensors() == kTfLiteOk,
         [&] { return front.Invoke() == kTfLiteOk; });
}

}  // namespace

int firmware_main() {
  const Memory memory = free_memory();
  auto* const arena = static_cast<uint8_t*>(memory.data);
  uint8_t* const model = arena + kArenaBytes;
  for_each_file({model, memory.bytes - kArenaBytes}, [&](uint32_t bytes) {
    Interpreter own;
    report(own, own.load(model, bytes, arena, kArenaBytes).ok(), [&] { return own.invoke().ok(); });
    try_with(tflite::AllOpsResolver(), model, arena);
    try_with(Int8FirstResolver(), model, arena);
  });
  return 0;
}

}  // namespace tarn::board

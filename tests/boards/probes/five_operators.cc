// Firmware with TFLM's interface and a person detector's operators, so that its size is what they
// take. It is never run.
#include "common/board.h"
#include "tensorflow/lite/micro/debug_log.h"
#include "tensorflow/lite/micro/micro_interpreter.h"
#include "tensorflow/lite/micro/micro_mutable_op_resolver.h"

void DebugLog(const char* format, va_list /*arguments*/) { tarn::board::print(format); }

namespace tarn::board {

int firmware_main() {
  tflite::MicroMutableOpResolver<5> resolver;
  resolver.AddAveragePool2D(tflite::Register_AVERAGE_POOL_2D_INT8());
  resolver.AddConv2D(tflite::Register_CONV_2D_INT8());
  resolver.AddDepthwiseConv2D(tflite::Register_DEPTHWISE_CONV_2D_INT8());
  resolver.AddReshape();
  resolver.AddSoftmax(tflite::Register_SOFTMAX_INT8());
  const Memory memory = free_memory();
  auto* const bytes = static_cast<uint8_t*>(memory.data);
  tflite::MicroInterpreter interpreter(tflite::GetModel(bytes), resolver, bytes, memory.bytes);
  return interpreter.Invoke();
}

}  // namespace tarn::board

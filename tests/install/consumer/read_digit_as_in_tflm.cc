// Prints the digit in a file of pixels. It knows only TFLM's names.
#include <stdio.h>

#include "tensorflow/lite/micro/all_ops_resolver.h"
#include "tensorflow/lite/micro/micro_interpreter.h"

namespace {

uint8_t model[1 << 16];
uint8_t arena[1 << 16];

bool read_file(const char* path, void* to, size_t most_bytes) {
  FILE* const file = fopen(path, "rb");
  return file != nullptr && fread(to, 1, most_bytes, file) > 0 && fclose(file) == 0;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3 || !read_file(argv[1], model, sizeof model)) return 1;
  const tflite::AllOpsResolver resolver;
  tflite::MicroInterpreter interpreter(tflite::GetModel(model), resolver, arena, sizeof arena);
  TF_LITE_ENSURE_STATUS(interpreter.AllocateTensors());
  if (!read_file(argv[2], interpreter.input(0)->data.raw, interpreter.input(0)->bytes)) return 1;
  TF_LITE_ENSURE_STATUS(interpreter.Invoke());
  const int8_t* const scores = interpreter.output(0)->data.int8;
  int digit = 0;
  for (int i = 1; i < 10; ++i) {
    if (scores[i] > scores[digit]) digit = i;
  }
  printf("%d\n", digit);
}

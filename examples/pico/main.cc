// Draws a seven, and has the digit reader read it. It names the model's operators, so that no
// others are linked.
#include <stdio.h>

#include "digit_model.h"
#include "pico/stdlib.h"
#include "tarn/operators.h"

namespace {

constexpr const tarn::NamedOperator* kOperators[] = {
    &tarn::op::kConv2dInt8,         &tarn::op::kDepthwiseConv2dInt8,
    &tarn::op::kFullyConnectedInt8, &tarn::op::kMaxPool2dInt8,
    &tarn::op::kMeanInt8,           &tarn::op::kSoftmaxInt8};

uint8_t arena[16 * 1024];
tarn::Interpreter interpreter;

// Your camera goes here. The model takes 32 rows of 20 pixels, from -128 for black to 127.
void draw_seven(int8_t* pixels) {
  for (int y = 0; y < 32; ++y) {
    for (int x = 0; x < 20; ++x) {
      const bool lit = y >= 4 && y < 28 && x < 16 && x >= (y < 7 ? 4 : 13);
      *pixels++ = lit ? 127 : -128;
    }
  }
}

}  // namespace

int main() {
  stdio_init_all();
  tarn::Status status =
      interpreter.load_using(kOperators, kModel, sizeof kModel, arena, sizeof arena);
  if (status.ok()) {
    draw_seven(interpreter.input(0).as<int8_t>());
    status = interpreter.invoke();
  }
  if (!status.ok()) {
    puts(status.message());
    return 1;
  }
  const int8_t* const scores = interpreter.output(0).as<int8_t>();
  int digit = 0;
  for (int i = 1; i < 10; ++i) {
    if (scores[i] > scores[digit]) digit = i;
  }
  printf("digit %d\n", digit);
  return 0;
}

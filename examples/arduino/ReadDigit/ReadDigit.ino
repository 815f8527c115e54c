// Draws a seven, and has the digit reader read it.
#include <Tarn.h>

#include "digit_model.h"

// Only these are linked. `tarn inspect` lists a model's operators.
constexpr const tarn::NamedOperator* kOperators[] = {
    &tarn::op::kConv2dInt8,         &tarn::op::kDepthwiseConv2dInt8,
    &tarn::op::kFullyConnectedInt8, &tarn::op::kMaxPool2dInt8,
    &tarn::op::kMeanInt8,           &tarn::op::kSoftmaxInt8};

uint8_t arena[16 * 1024];  // `tarn inspect --target` gives the least that will do.
tarn::Interpreter interpreter;

// Your camera goes here. The model takes 32 rows of 20 pixels, from -128 for black to 127.
void drawSeven(int8_t* pixels) {
  for (int y = 0; y < 32; ++y) {
    for (int x = 0; x < 20; ++x) {
      const bool lit = y >= 4 && y < 28 && x < 16 && x >= (y < 7 ? 4 : 13);
      *pixels++ = lit ? 127 : -128;
    }
  }
}

void setup() {
  Serial.begin(115200);
  while (!Serial) {
  }
  const tarn::Status status =
      interpreter.load_using(kOperators, kModel, sizeof kModel, arena, sizeof arena);
  if (!status.ok()) Serial.println(status.message());
}

void loop() {
  delay(1000);
  int8_t* pixels = interpreter.input(0).as<int8_t>();
  if (pixels == nullptr) return;
  drawSeven(pixels);

  const tarn::Status status = interpreter.invoke();
  if (!status.ok()) {
    Serial.println(status.message());
    return;
  }
  const int8_t* scores = interpreter.output(0).as<int8_t>();
  int digit = 0;
  for (int i = 1; i < 10; ++i) {
    if (scores[i] > scores[digit]) digit = i;
  }
  Serial.print("digit ");
  Serial.println(digit);
}

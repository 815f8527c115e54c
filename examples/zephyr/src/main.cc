// Feeds the digit reader a seven, row by row, so that the picture is never held whole.
#include <zephyr/sys/printk.h>

#include "tarn/interpreter.h"
#include "tarn/reduction.h"

namespace {

const uint8_t kModel[] = {
#include "digit_reader.inc"
};

uint8_t arena[16 * 1024];
tarn::Interpreter interpreter;

// Your camera goes here. The model takes 32 rows of 20 pixels, from -128 for black to 127.
bool draw_row(void* /*context*/, int32_t y, void* to, size_t width) {
  for (size_t x = 0; x < width; ++x) {
    const bool lit = y >= 4 && y < 28 && x < 16 && x >= (y < 7 ? 4U : 13U);
    static_cast<int8_t*>(to)[x] = lit ? 127 : -128;
  }
  return true;
}

tarn::Status read_digit(int32_t* digit) {
  tarn::Options options;
  options.row_fed = true;
  TARN_TRY(interpreter.load(kModel, sizeof kModel, arena, sizeof arena, options));

  tarn::Callbacks callbacks;
  callbacks.feed_row = draw_row;
  TARN_TRY(interpreter.invoke(callbacks));

  const tarn::OutputTensor scores = interpreter.output(0);
  return tarn::arg_extreme(tarn::Extreme::kMax, scores.as<int8_t>(), scores.shape, -1, digit, 1);
}

}  // namespace

int main() {
  int32_t digit = 0;
  const tarn::Status status = read_digit(&digit);
  if (status.ok()) {
    printk("digit %d\n", static_cast<int>(digit));
  } else {
    printk("%s\n", status.message());
  }
  return 0;
}

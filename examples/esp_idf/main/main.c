// Draws a seven, and has the digit reader read it.
#include <stdio.h>

#include "tarn/c_api.h"

// EMBED_FILES puts the model in flash.
extern const uint8_t model_start[] __asm__("_binary_digit_reader_tflite_start");
extern const uint8_t model_end[] __asm__("_binary_digit_reader_tflite_end");

static uint8_t arena[16 * 1024];
static TarnInterpreter interpreter;
static int8_t pixels[32][20];

void app_main(void) {
  // Your camera goes here. The model takes -128 for black and 127 for white.
  for (int y = 0; y < 32; ++y) {
    for (int x = 0; x < 20; ++x) {
      pixels[y][x] = y >= 4 && y < 28 && x < 16 && x >= (y < 7 ? 4 : 13) ? 127 : -128;
    }
  }

  int8_t scores[10];
  TarnStatus status =
      tarn_load(&interpreter, model_start, model_end - model_start, arena, sizeof arena, NULL);
  if (!status.code) status = tarn_set_input(&interpreter, 0, TARN_INT8, pixels, sizeof pixels);
  if (!status.code) status = tarn_invoke(&interpreter, NULL);
  if (!status.code) status = tarn_get_output(&interpreter, 0, TARN_INT8, scores, sizeof scores);
  if (status.code) {
    puts(status.message);
    return;
  }

  int digit = 0;
  for (int i = 1; i < 10; ++i) {
    if (scores[i] > scores[digit]) digit = i;
  }
  printf("digit %d\n", digit);
}

// Checks Tarn's micro-kernels on this chip, then draws a seven and has the digit reader read it.
#include <stdio.h>

#include "freertos/FreeRTOS.h"
#include "freertos/task.h"
#include "tarn/c_api.h"

// The main task's stack is too small for Tarn, so it gets a task of its own. This has room for what
// docs/boards.md gives under "Stack", for printf, and for FreeRTOS's saved registers.
enum { kStackBytes = 8192 };

// EMBED_FILES puts the model in flash.
extern const uint8_t model_start[] __asm__("_binary_digit_reader_tflite_start");
extern const uint8_t model_end[] __asm__("_binary_digit_reader_tflite_end");

static uint8_t arena[16 * 1024];
static TarnInterpreter interpreter;
static int8_t pixels[32][20];

static void read_digit(void) {
  // Once is enough for each kind of chip and each build. The arena is free until a model is loaded.
  TarnStatus status = tarn_self_check(arena, sizeof arena);
  puts(status.code ? status.message : "the self-check passed");
  if (status.code) return;

  // Your camera goes here. The model takes -128 for black and 127 for white.
  for (int y = 0; y < 32; ++y) {
    for (int x = 0; x < 20; ++x) {
      pixels[y][x] = y >= 4 && y < 28 && x < 16 && x >= (y < 7 ? 4 : 13) ? 127 : -128;
    }
  }

  int8_t scores[10];
  status = tarn_load(&interpreter, model_start, model_end - model_start, arena, sizeof arena, NULL);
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

static void inference_task(void* unused) {
  (void)unused;
  read_digit();
  vTaskDelete(NULL);
}

void app_main(void) {
  if (xTaskCreate(inference_task, "tarn", kStackBytes, NULL, tskIDLE_PRIORITY + 1, NULL) !=
      pdPASS) {
    puts("there is no memory for the task");
  }
}

// Reads a meter: loads a model from a file, and feeds it each digit's rows as the camera sends
// them.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "camera.h"
#include "tarn/c_api.h"

enum { kDigits = 10 };

static uint8_t model[128 * 1024];
static uint8_t arena[32 * 1024];
static TarnInterpreter interpreter;
static int8_t quantized_pixels[256];

static _Noreturn void fail(const char* subject, const char* problem) {
  fprintf(stderr, "%s: %s\n", subject, problem);
  exit(1);
}

static void check(const char* subject, TarnStatus status) {
  if (status.code != TARN_OK) fail(subject, status.message);
}

// The file may hold anything: tarn_load checks it all.
static void load_model(const char* path) {
  FILE* file = fopen(path, "rb");
  if (file == NULL) fail(path, "can't open the file");
  const size_t bytes = fread(model, 1, sizeof model, file);
  if (getc(file) != EOF) fail(path, "the file is larger than the room for a model");
  fclose(file);

  const TarnOptions options = {.plan = TARN_PLAN_MEMORY, .row_fed = true};
  check(path, tarn_load(&interpreter, model, bytes, arena, sizeof arena, &options));
}

// A sound model may still be one for another job.
static bool reads_digits(const TarnInfo* info, const TarnTensor* input, const TarnTensor* output) {
  return info->input_count == 1 && input->type == TARN_INT8 && input->rank == 4 &&
         input->dims[0] == 1 && input->dims[3] == 1 && input->bytes > 0 &&
         output->type == TARN_INT8 && output->bytes == kDigits;
}

// The model takes pixel / 255 as the real value.
static void prepare_quantized_pixels(const TarnTensor* input) {
  for (int pixel = 0; pixel < 256; ++pixel) {
    const float value = roundf(pixel / 255.0F / input->scale) + input->zero_point;
    quantized_pixels[pixel] = (int8_t)fminf(fmaxf(value, INT8_MIN), INT8_MAX);
  }
}

// The camera writes straight into the arena, which holds only a few rows at a time.
static bool feed_row(void* context, int32_t row, void* to, size_t bytes) {
  (void)context;
  (void)row;
  uint8_t* pixels = to;
  if (!camera_read_row(pixels)) return false;
  for (size_t x = 0; x < bytes; ++x) pixels[x] = (uint8_t)quantized_pixels[pixels[x]];
  return true;
}

// '?' unless one digit is more likely than all the others together.
static char read_digit(const TarnTensor* output) {
  const TarnCallbacks callbacks = {.feed_row = feed_row};
  const TarnStatus status = tarn_invoke(&interpreter, &callbacks);
  if (status.code == TARN_CANCELLED) fail("camera", "the frame ended early");
  check("inference", status);

  int8_t scores[kDigits];
  check("inference", tarn_get_output(&interpreter, 0, TARN_INT8, scores, sizeof scores));
  for (int digit = 0; digit < kDigits; ++digit) {
    if (output->scale * (scores[digit] - output->zero_point) > 0.5F) return (char)('0' + digit);
  }
  return '?';
}

int main(int argc, char** argv) {
  if (argc != 3) fail("usage", "meter_reader MODEL.tflite PICTURE.pgm");
  const char* model_path = argv[1];
  const char* picture_path = argv[2];

  load_model(model_path);
  TarnInfo info;
  TarnTensor input;
  TarnTensor output;
  check(model_path, tarn_info(&interpreter, &info));
  check(model_path, tarn_input(&interpreter, 0, &input));
  check(model_path, tarn_output(&interpreter, 0, &output));
  if (!reads_digits(&info, &input, &output)) {
    fail(model_path, "the model must take one grey int8 picture, and give ten int8 scores");
  }
  prepare_quantized_pixels(&input);
  printf("back end %s, arena %u bytes\n", info.backend, (unsigned)info.arena_bytes);

  int width = 0;
  int height = 0;
  if (!camera_open(picture_path, &width, &height)) {
    fail(picture_path, "can't read it as an 8-bit binary PGM file");
  }
  const int digit_width = input.dims[2];
  if (height != input.dims[1] || width % digit_width != 0) {
    fail(picture_path, "the picture must be a row of digits, each of the model's size");
  }

  char reading[32] = "";
  if (width / digit_width >= (int)sizeof reading) fail(picture_path, "it has too many digits");
  for (int place = 0; place < width / digit_width; ++place) {
    camera_start_frame(place * digit_width, digit_width);
    reading[place] = read_digit(&output);
  }
  printf("reading %s\n", reading);
  return 0;
}

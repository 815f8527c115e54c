// Loads a front end and a wake word's model from files, and says when it hears the word.
#include <stdio.h>
#include <stdlib.h>

#include "listener.h"
#include "microphone.h"

typedef struct {
  uint8_t file[96 * 1024];
  uint8_t arena[24 * 1024];
} Room;

static Room rooms[2];
static Listener listener;

static _Noreturn void fail(const char* subject, const char* problem) {
  fprintf(stderr, "%s: %s\n", subject, problem);
  exit(1);
}

static void check(const char* subject, TarnStatus status) {
  if (status.code != TARN_OK) fail(subject, status.message);
}

// The file may hold anything: tarn_load checks it all.
static void load(const char* role, const char* path, TarnInterpreter* interpreter, Room* room) {
  FILE* file = fopen(path, "rb");
  if (file == NULL) fail(path, "can't open the file");
  const size_t bytes = fread(room->file, 1, sizeof room->file, file);
  if (getc(file) != EOF) fail(path, "the file is larger than the room for a model");
  fclose(file);

  check(path, tarn_load(interpreter, room->file, bytes, room->arena, sizeof room->arena, NULL));
  TarnInfo info;
  check(path, tarn_info(interpreter, &info));
  printf("%s: back end %s, arena %u bytes\n", role, info.backend, (unsigned)info.arena_bytes);
}

static void on_word(uint64_t sample, float score) {
  const unsigned long milliseconds = (unsigned long)(sample * 1000 / kSampleRate);
  printf("heard the word at %lu.%03lu s, score %d%%\n", milliseconds / 1000, milliseconds % 1000,
         (int)(100 * score));
}

int main(int argc, char** argv) {
  if (argc != 4) fail("usage", "wake_word FRONT_END.tflite MODEL.tflite SOUND.wav");
  load("front end", argv[1], &listener.front_end, &rooms[0]);
  load("model", argv[2], &listener.model, &rooms[1]);
  check("the models", listener_start(&listener));

  const char* problem = microphone_open(argv[3]);
  if (problem != NULL) fail(argv[3], problem);
  int16_t piece[64];  // 4 ms, as a DMA buffer might hold. It needn't divide the front end's step.
  size_t count = 0;
  while ((count = microphone_read(piece, sizeof piece / sizeof piece[0])) != 0) {
    check("inference", listener_hear(&listener, piece, count, on_word));
  }
  return 0;
}

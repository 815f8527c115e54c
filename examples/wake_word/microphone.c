#include "microphone.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

// WAV is little-endian, as these boards are.
typedef struct {
  char name[4];
  uint32_t bytes;
} Chunk;

typedef struct {
  uint16_t encoding;
  uint16_t channels;
  uint32_t rate;
  uint32_t bytes_per_second;
  uint16_t bytes_per_frame;
  uint16_t bits;
} Format;

static FILE* file;
static uint32_t samples_left;

static bool read_all(void* to, size_t bytes) { return fread(to, 1, bytes, file) == bytes; }

const char* microphone_open(const char* path) {
  file = fopen(path, "rb");
  if (file == NULL) return "can't open the file";
  char header[12];
  if (!read_all(header, sizeof header) || memcmp(header, "RIFF", 4) != 0 ||
      memcmp(header + 8, "WAVE", 4) != 0) {
    return "this is not a WAV file";
  }

  Format format = {0};
  for (Chunk chunk; read_all(&chunk, sizeof chunk);) {
    if (memcmp(chunk.name, "data", 4) == 0) {
      samples_left = chunk.bytes / sizeof(int16_t);
      const bool suits = format.channels == 1 && format.rate == kSampleRate && format.bits == 16;
      return suits ? NULL : "the sound must be 16-bit mono at 16 kHz";
    }
    if (memcmp(chunk.name, "fmt ", 4) == 0 && chunk.bytes >= sizeof format) {
      if (!read_all(&format, sizeof format)) break;
      chunk.bytes -= sizeof format;
    }
    if (chunk.bytes >= INT32_MAX) break;
    if (fseek(file, (long)(chunk.bytes + chunk.bytes % 2), SEEK_CUR) != 0) break;
  }
  return "the file ends before its sound";
}

size_t microphone_read(int16_t* samples, size_t capacity) {
  const size_t wanted = capacity < samples_left ? capacity : samples_left;
  const size_t count = fread(samples, sizeof *samples, wanted, file);
  samples_left -= count;
  return count;
}

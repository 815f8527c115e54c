// Stands in for a microphone's driver, with a WAV file as the sound.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { kSampleRate = 16000 };

// Returns null, or what is wrong with the file.
const char* microphone_open(const char* path);

// Returns how many samples it wrote, which is 0 when the sound has ended.
size_t microphone_read(int16_t* samples, size_t capacity);

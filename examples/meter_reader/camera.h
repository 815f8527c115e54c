// A grey camera that sends a window of its picture, one row at a time.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// `source` is the picture that stands in for the sensor: a binary PGM file.
bool camera_open(const char* source, int* width, int* height);

// Starts a frame of the columns from `left` on.
void camera_start_frame(int left, int columns);

// The frame's next row, from 0 for black to 255.
bool camera_read_row(uint8_t* pixels);

// What a program needs of a board: the host's files, an instruction counter and spare memory.
#pragma once

#include "tarn/base/tensor.h"

namespace tarn::board {

// The program. Start-up code calls it, and exits with what it returns.
extern "C" int firmware_main();

// Ends the emulator with this exit status.
extern "C" [[noreturn]] void board_exit(int status);

// Writes to the emulator's standard error.
void print(const char* text);

// Paths are relative to the emulator's working folder. A failure gives a negative handle.
int open_to_read(const char* path);
int open_to_write(const char* path);

// False unless all the bytes were moved.
bool read(int file, void* to, size_t bytes);
bool write(int file, const void* from, size_t bytes);

// A raw reading of the board's counter. Taking one always costs the same.
extern "C" uint64_t read_counter();

// The board has no counter, or too much time has passed for it.
constexpr uint64_t kNotCounted = UINT64_MAX;

// The instructions from one reading to a later one, including the cost of one reading.
uint64_t instructions_between(uint64_t earlier, uint64_t later);

// All the RAM that neither the program nor its stack uses. It is 16-byte aligned.
Memory free_memory();

}  // namespace tarn::board

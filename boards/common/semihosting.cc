// The host's files through semihosting, whose operations Arm and RISC-V share.
#include <string.h>

#include "common/board.h"

// The trap into the emulator, in each board's start.S.
extern "C" intptr_t semihost(uintptr_t operation, const void* argument);

namespace tarn::board {
namespace {

enum Operation : uint8_t { kOpen = 1, kWriteText = 4, kWrite = 5, kRead = 6, kExit = 0x20 };
enum Mode : uint8_t { kReadBinary = 1, kWriteBinary = 5 };

int open(const char* path, Mode mode) {
  const uintptr_t arguments[] = {reinterpret_cast<uintptr_t>(path), mode, strlen(path)};
  return static_cast<int>(semihost(kOpen, arguments));
}

bool transfer(Operation operation, int file, const void* data, size_t bytes) {
  const uintptr_t arguments[] = {static_cast<uintptr_t>(file), reinterpret_cast<uintptr_t>(data),
                                 bytes};
  return bytes == 0 || semihost(operation, arguments) == 0;  // It returns the bytes left over.
}

}  // namespace

void board_exit(int status) {
  constexpr uintptr_t kApplicationExit = 0x20026;
  const uintptr_t arguments[] = {kApplicationExit, static_cast<uintptr_t>(status)};
  for (;;) semihost(kExit, arguments);
}

void print(const char* text) { semihost(kWriteText, text); }

int open_to_read(const char* path) { return open(path, kReadBinary); }
int open_to_write(const char* path) { return open(path, kWriteBinary); }

bool read(int file, void* to, size_t bytes) { return transfer(kRead, file, to, bytes); }
bool write(int file, const void* from, size_t bytes) { return transfer(kWrite, file, from, bytes); }

}  // namespace tarn::board

// What the C library and the start-up code need of a system. QEMU serves it from the host.
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
  kExit = 1,
  kRead = 3,
  kWrite = 4,
  kOpen = 5,
  kClose = 6,
  kSeek = 19,
  kCountArguments = 1000,
  kMeasureArguments = 1001,
  kGetArguments = 1002
};

intptr_t simulator_call(intptr_t call, intptr_t a, intptr_t b, intptr_t c);
int main(int argc, char** argv);

// The host numbers its other flags in its own way, and this program only reads.
int open(const char* path, int flags, ...) {
  return flags == O_RDONLY ? simulator_call(kOpen, (intptr_t)path, 0, 0) : -1;
}

int close(int file) { return simulator_call(kClose, file, 0, 0); }

off_t lseek(int file, off_t offset, int from) { return simulator_call(kSeek, file, offset, from); }

ssize_t read(int file, void* to, size_t bytes) {
  return simulator_call(kRead, file, (intptr_t)to, bytes);
}

ssize_t write(int file, const void* from, size_t bytes) {
  return simulator_call(kWrite, file, (intptr_t)from, bytes);
}

void _exit(int status) {
  for (;;) simulator_call(kExit, status, 0, 0);
}

static int put(char c, FILE* stream) {
  return write(stream == stdout ? STDOUT_FILENO : STDERR_FILENO, &c, 1) == 1 ? 0 : EOF;
}

static FILE output = FDEV_SETUP_STREAM(put, NULL, NULL, _FDEV_SETUP_WRITE);
static FILE errors = FDEV_SETUP_STREAM(put, NULL, NULL, _FDEV_SETUP_WRITE);
FILE* const stdin = NULL;
FILE* const stdout = &output;
FILE* const stderr = &errors;

// The start-up code calls these three.

int firmware_main(void) {
  char** arguments = malloc(simulator_call(kMeasureArguments, 0, 0, 0));
  if (arguments == NULL) return 1;
  simulator_call(kGetArguments, (intptr_t)arguments, 0, 0);
  return main(simulator_call(kCountArguments, 0, 0, 0), arguments);
}

void board_exit(int status) { _exit(status); }

void report_exception(void) { _exit(3); }

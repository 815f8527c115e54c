// A static Linux program, for processors that run under qemu-user.
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "common/console.h"
#include "linux/counter.h"

namespace tarn::board {
namespace {

alignas(64) uint8_t spare_memory[256 << 20];

void report_signal(int signal, siginfo_t* /*info*/, [[maybe_unused]] void* context) {
  uintptr_t pc = 0;
#ifdef __aarch64__
  pc = static_cast<ucontext_t*>(context)->uc_mcontext.pc;
#elif defined(__arc__)
  pc = static_cast<ucontext_t*>(context)->uc_mcontext.__ret;
#endif
  const bool bad_address = signal == SIGSEGV || signal == SIGBUS;
  fail_with_fault(bad_address ? "bad address" : "undefined instruction or trap", pc, "signal",
                  signal);
}

void catch_faults() {
  constexpr int kFaults[] = {SIGSEGV, SIGBUS, SIGILL, SIGTRAP, SIGABRT};
  struct sigaction action = {};
  action.sa_sigaction = report_signal;
  action.sa_flags = SA_SIGINFO;
  for (const int signal : kFaults) sigaction(signal, &action, nullptr);
}

}  // namespace

void board_exit(int status) { _exit(status); }

void print(const char* text) { write(STDERR_FILENO, text, strlen(text)); }

int open_to_read(const char* path) { return open(path, O_RDONLY); }
int open_to_write(const char* path) { return open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666); }

bool read(int file, void* to, size_t bytes) {
  return ::read(file, to, bytes) == static_cast<ssize_t>(bytes);
}

bool write(int file, const void* from, size_t bytes) {
  return ::write(file, from, bytes) == static_cast<ssize_t>(bytes);
}

uint64_t read_counter() {
  static uint64_t count;  // Not on the stack, whose use is being measured too.
  return read(kCounterFile, &count, sizeof count) ? count : kNotCounted;
}

uint64_t instructions_between(uint64_t earlier, uint64_t later) {
  return later == kNotCounted ? kNotCounted : later - earlier;
}

Memory free_memory() { return {spare_memory, sizeof spare_memory}; }

}  // namespace tarn::board

int main() {
  tarn::board::catch_faults();
  return tarn::board::firmware_main();
}

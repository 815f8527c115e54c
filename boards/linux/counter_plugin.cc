// A plug-in for qemu-user, built for the host, that counts the instructions of its program.
#include <stddef.h>
#include <stdint.h>
#include <unistd.h>

#include "linux/counter.h"

// The parts of QEMU's plug-in interface that are used here. Debian packages no header for it.
extern "C" {
struct TranslatedBlock;
using OnSystemCall = void(uint64_t id, unsigned cpu, int64_t number, uint64_t first_argument,
                          uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);
size_t qemu_plugin_tb_n_insns(const TranslatedBlock* block);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*call)(uint64_t, TranslatedBlock*));
void qemu_plugin_register_vcpu_tb_exec_cb(TranslatedBlock* block, void (*call)(unsigned, void*),
                                          int flags, void* context);
void qemu_plugin_register_vcpu_syscall_cb(uint64_t id, OnSystemCall* call);

int qemu_plugin_version = 1;
}

namespace {

constexpr int64_t kReadSystemCall = 63;

uint64_t instructions = 0;
int pipe_ends[2];

void on_block_run(unsigned /*cpu*/, void* length) {
  instructions += reinterpret_cast<uintptr_t>(length);
}

void on_block_translated(uint64_t /*id*/, TranslatedBlock* block) {
  qemu_plugin_register_vcpu_tb_exec_cb(block, on_block_run, /*flags=*/0,
                                       reinterpret_cast<void*>(qemu_plugin_tb_n_insns(block)));
}

// A system call ends its block, so the count is exact here.
void on_system_call(uint64_t /*id*/, unsigned /*cpu*/, int64_t number, uint64_t file, uint64_t,
                    uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t) {
  if (number != kReadSystemCall || file != tarn::board::kCounterFile) return;
  if (write(pipe_ends[1], &instructions, sizeof instructions) < 0) _exit(1);
}

}  // namespace

extern "C" int qemu_plugin_install(uint64_t id, const void* /*info*/, int /*argc*/,
                                   char** /*argv*/) {
  if (pipe(pipe_ends) != 0 || dup2(pipe_ends[0], tarn::board::kCounterFile) < 0) return 1;
  qemu_plugin_register_vcpu_tb_trans_cb(id, on_block_translated);
  qemu_plugin_register_vcpu_syscall_cb(id, on_system_call);
  return 0;
}

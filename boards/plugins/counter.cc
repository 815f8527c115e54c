// A plug-in for qemu-user that counts the instructions of its program.
#include "linux/counter.h"

#include "plugins/qemu.h"

namespace tarn::qemu {
namespace {

constexpr int64_t kReadSystemCall = 63;

uint64_t instructions = 0;
int pipe_ends[2];

void count_block(unsigned /*cpu*/, void* length) {
  instructions += reinterpret_cast<uintptr_t>(length);
}

void watch_block(Block* block) {
  on_each_run(block, count_block, reinterpret_cast<void*>(qemu_plugin_tb_n_insns(block)));
}

// A system call ends its block, so the count is exact here.
void offer_count(int64_t system_call, uint64_t file) {
  if (system_call != kReadSystemCall || file != board::kCounterFile) return;
  if (write(pipe_ends[1], &instructions, sizeof instructions) < 0) _exit(1);
}

}  // namespace

bool install(uint64_t id, const Info& /*info*/) {
  if (pipe(pipe_ends) != 0 || dup2(pipe_ends[0], board::kCounterFile) < 0) return false;
  on_each_translation<watch_block>(id);
  on_each_system_call<offer_count>(id);
  return true;
}

}  // namespace tarn::qemu

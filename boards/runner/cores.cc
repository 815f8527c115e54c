#include "runner/cores.h"

#include "common/board.h"
#include "common/measure.h"
#include "tarn/base/basics.h"

namespace tarn::board {
namespace {

void run_in_turn(void* /*context*/, Workers::Task task, void* argument, int32_t count) {
  uint64_t start = read_counter();
  task(argument, 0);
  uint64_t end = read_counter();
  uint64_t total = instructions_between(start, end);
  uint64_t longest = total;
  for (int32_t core = 1; core < count; ++core) {
    start = read_counter();
    const uint32_t waking = run_on_core(core, task, argument);
    end = read_counter();
    const uint64_t spent = instructions_between(start, end);
    total += spent;
    longest = max(longest, spent + waking);
  }
  overlapped_instructions += total - longest;
}

}  // namespace

Workers start_workers(int32_t count) {
  start_cores(count);
  return {count, run_in_turn};
}

// These serve a board whose emulator has one core.
[[gnu::weak]] void start_cores(int32_t /*count*/) {}

[[gnu::weak]] uint32_t run_on_core(int32_t core, Workers::Task task, void* argument) {
  // A little more than it takes on RISC-V, where it is counted.
  constexpr uint32_t kWakingInstructions = 64;
  task(argument, core);
  return kWakingInstructions;
}

}  // namespace tarn::board

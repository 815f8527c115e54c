// The other harts of QEMU's virt board. Each sleeps until its software interrupt is pending.
#include "runner/cores.h"

namespace tarn::board {
namespace {

volatile Workers::Task current_task;
void* volatile current_argument;

volatile uint32_t& interrupt_of(int32_t hart) {
  constexpr uintptr_t kMsip = 0x2000000;
  return reinterpret_cast<volatile uint32_t*>(kMsip)[hart];  // NOLINT(performance-no-int-to-ptr)
}

void wake(int32_t hart) {
  asm volatile("fence" ::: "memory");
  interrupt_of(hart) = 1;
}

// The emulator runs another hart only when this one sleeps, so it always does.
void sleep(int32_t self) {
  do {
    asm volatile("wfi" ::: "memory");
  } while (interrupt_of(self) == 0);
  interrupt_of(self) = 0;
  asm volatile("fence" ::: "memory");
}

}  // namespace

// Start-up code calls this on every hart but the first.
extern "C" [[noreturn]] void serve_as_worker(int32_t hart) {
  for (;;) {
    sleep(hart);
    current_task(current_argument, hart);
    wake(0);
  }
}

// An empty task each, so that their start-up is in no count.
void start_cores(int32_t count) {
  for (int32_t hart = 1; hart < count; ++hart) {
    run_on_core(
        hart, [](void* /*argument*/, int32_t /*index*/) {}, nullptr);
  }
}

uint32_t run_on_core(int32_t core, Workers::Task task, void* argument) {
  current_task = task;
  current_argument = argument;
  wake(core);
  sleep(0);
  return 0;
}

}  // namespace tarn::board

// QEMU's RISC-V virt board.
#include "common/console.h"

namespace tarn::board {
namespace {

const char* describe_fault(uintptr_t cause) {
  constexpr uintptr_t kIllegalInstruction = 2;
  constexpr uintptr_t kBreakpoint = 3;
  return cause == kIllegalInstruction || cause == kBreakpoint ? "undefined instruction or trap"
                                                              : "bad address";
}

}  // namespace

// With -icount shift=0, minstret counts instructions.
uint64_t instructions_between(uint64_t earlier, uint64_t later) { return later - earlier; }

extern "C" [[noreturn]] void report_exception(uintptr_t pc, uintptr_t cause) {
  fail_with_fault(describe_fault(cause), pc, "mcause", cause);
}

}  // namespace tarn::board

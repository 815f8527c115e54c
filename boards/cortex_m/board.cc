// QEMU's MPS2 and MPS3 boards.
#include "common/console.h"

namespace tarn::board {
namespace {

// With -icount shift=7, the emulator's clock moves this far for each instruction.
constexpr uint64_t kInstructionNanoseconds = 128;
constexpr uint64_t kTickNanoseconds = TARN_TICK_NANOSECONDS;
constexpr uint64_t kSlowTickNanoseconds = 10'000'000;

const char* describe_fault(uint32_t status) {
  if ((status & 1U << 24) != 0) return "unaligned access";
  if ((status & 0xFFFF) != 0) return "bad address";
  return "undefined instruction or trap";
}

}  // namespace

uint64_t instructions_between(uint64_t earlier, uint64_t later) {
  // The fast counter wraps, and the slow one says how often it did.
  const uint32_t fast = static_cast<uint32_t>(later) - static_cast<uint32_t>(earlier);
  const uint64_t roughly =
      ((later >> 32) - (earlier >> 32)) * (kSlowTickNanoseconds / kTickNanoseconds);
  const uint64_t wraps = (roughly + (uint64_t{1} << 31) - fast) >> 32;
  // An instruction lasts over two ticks, so rounding gives the exact count.
  return ((wraps << 32 | fast) * kTickNanoseconds + kInstructionNanoseconds / 2) /
         kInstructionNanoseconds;
}

// `frame` is the registers that the core pushed.
extern "C" [[noreturn]] void report_exception(const uint32_t* frame) {
  constexpr int kPcInFrame = 6;
  const uint32_t status = *reinterpret_cast<const volatile uint32_t*>(0xE000ED28);
  fail_with_fault(describe_fault(status), frame[kPcInFrame], "CFSR", status);
}

}  // namespace tarn::board

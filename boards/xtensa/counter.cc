// The LX106's count of instructions, from the readings that start.S takes.
#include "common/board.h"
#include "xtensa/ticks.h"

namespace tarn::board {

uint64_t instructions_between(uint64_t earlier, uint64_t later) {
  constexpr uint64_t kTimerPending = uint64_t{1} << (32 + 6);
  if ((later & kTimerPending) != 0) return kNotCounted;
  return instructions_in<uint64_t>(static_cast<uint32_t>(later) - static_cast<uint32_t>(earlier));
}

}  // namespace tarn::board

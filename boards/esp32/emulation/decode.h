#pragma once

#include "esp32/emulation/instruction.h"

namespace tarn::board::emulation {

// An instruction that is ready to run. An operand may point to `constant`, so it can't be copied.
struct Decoded {
  uint32_t pc;
  uint32_t next_pc;
  Action action;
  Operand operands[kMaxOperands];
  uint32_t constant;
};

// False if the instruction at `pc` is not one that is emulated.
bool decode(uint32_t pc, Decoded* decoded);

}  // namespace tarn::board::emulation

// Spare memory on a bare-metal board, from the addresses that the linker is given.
#include "common/board.h"

extern "C" uint8_t free_memory_begin[];
extern "C" uint8_t free_memory_end[];

namespace tarn::board {

Memory free_memory() {
  return {free_memory_begin, reinterpret_cast<uintptr_t>(free_memory_end) -
                                 reinterpret_cast<uintptr_t>(free_memory_begin)};
}

}  // namespace tarn::board

// Counts the instructions and the stack that a piece of work takes.
#pragma once

#include <stdint.h>

namespace tarn::board {

struct Cost {
  uint64_t instructions = 0;
  uint64_t stack_bytes = 0;
};

// The instructions of the current count that ran beside a slower core's, and are left out of it.
extern uint64_t overlapped_instructions;

// The instructions are those beyond what an empty function takes. The work is the last interval
// that this measures, so the caller can label it.
Cost measure(void (*work)(void* context), void* context);

template <class Work>
Cost measure(Work work) {
  return measure([](void* context) { (*static_cast<Work*>(context))(); }, &work);
}

}  // namespace tarn::board

// The kernels that read and write variables: the model's own, and those that carry values around a
// loop or out of a branch.
#pragma once

#include "tarn/kernels/core/kernel.h"

namespace tarn {

// Copies its input, so that later changes to either don't reach the other. Its one parameter is an
// int32 count. A pass removes it wherever no such change can come.
extern const Kernel kSnapshotKernel;

// In elements. With equal counts, appending is plain assignment.
struct AppendParams {
  int32_t count;
  int32_t variable_count;
  int32_t row_elements = 0;  // If the variable is a ring.
};

// Puts its first input at the end of its second, and as many of the oldest elements fall out. Its
// step becomes a stage that the runtime carries out itself, so it has only a layout.
extern const Kernel kAppendKernel;

// Appending to a ring moves nothing: new rows take the slots of the oldest. The index of the oldest
// row's slot is an int32 just before the first slot.
constexpr int32_t kRingHeaderBytes = 4;

inline int32_t oldest_slot(const uint8_t* ring) { return load<int32_t>(ring - kRingHeaderBytes); }
inline void set_oldest_slot(uint8_t* ring, int32_t slot) {
  store(ring - kRingHeaderBytes, 0, slot);
}

}  // namespace tarn

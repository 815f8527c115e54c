// How firmware tells plugins/trace.cc what it has just measured.
//
// An interval is what runs from one reading of the board's counter to the next. The plug-in adds up
// the intervals that get the same label, and drops those that get none.
#pragma once

#include <stdint.h>

namespace tarn::board {

enum Label : uint32_t {
  kInferenceLabel,
  kEmptyCallLabel,  // What `measure` adds to an interval.
  kEmptyTurnLabel,  // What the profiler adds to one.
  kProfileLabels,   // The feeding of rows. Each operator's label follows.
};

// A plug-in sees the address of an access, but not its value. So each label is the address of a
// byte, in the part of the MPS2's data memory that firmware.ld leaves empty.
constexpr uintptr_t kLabelsAddress = 0x20100000;
constexpr uint32_t kLabelCount = 0x00300000;

// Labels the interval that the last reading ended.
inline void label_last_interval([[maybe_unused]] uint32_t label) {
#ifdef TARN_LABEL_INTERVALS
  if (label < kLabelCount) *reinterpret_cast<volatile uint8_t*>(kLabelsAddress + label) = 0;
#endif
}

}  // namespace tarn::board

// Estimates an inference's cycles from the trace that boards/plugins/trace.cc records.
#pragma once

#include "support/common.h"

namespace tarn::cli {

// The one target that has timings.
constexpr const char* kCyclesTarget = "cortex-m4";

struct CycleEstimate {
  uint64_t total = 0;
  std::vector<uint64_t> profile;  // Of feeding rows, then of each operator.

  // -1 is the feeding of rows.
  uint64_t of(int32_t operator_index) const { return profile.at(operator_index + 1); }
};

// Like the counts of instructions, it leaves out the cost of measuring. A Refusal says why there is
// no estimate.
CycleEstimate estimate_cycles(const Bytes& trace_file, size_t profile_entries);

inline double milliseconds_of(uint64_t cycles, double megahertz) {
  return static_cast<double>(cycles) / (megahertz * 1000);
}

}  // namespace tarn::cli

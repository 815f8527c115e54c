// The file that plugins/trace.cc leaves for the tarn command, in the emulator's working folder.
#pragma once

#include <stdint.h>

namespace tarn::board {

// For each label that was used, a TraceSection and then its TracePairs.
constexpr const char* kTraceFile = "trace";

// A Thumb instruction, with its first halfword in the low bits. The high bits of a 16-bit one are
// 0.
using Encoding = uint32_t;

// Whether it has 16 bits. The first halfword tells.
constexpr bool is_narrow(Encoding encoding) { return (encoding & 0xFFFF) < 0xE800; }

// Stands for the instruction before the target of a taken branch. No instruction has this encoding,
// since its first halfword is that of a 16-bit one.
constexpr Encoding kTakenBranch = 0xFFFF0000;

struct TraceSection {
  uint64_t label = 0;
  uint64_t intervals = 0;
  uint64_t extra_transfers = 0;  // On the bus, because of unaligned accesses.
  uint64_t pairs = 0;
};

// How often one instruction ran straight after another.
struct TracePair {
  Encoding before;
  Encoding instruction;
  uint64_t count;
};

}  // namespace tarn::board

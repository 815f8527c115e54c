// A copy engine that takes every liberty that the contract allows, and checks Tarn's side of it.
#pragma once

#include <vector>

#include "support/guarded_buffer.h"
#include "tarn/base/options.h"

namespace tarn::test {

enum class Copying {
  kMemcpy,     // No engine.
  kEager,      // At the start, so a destination that is still being read is lost.
  kLate,       // At the wait, so a source that was reused, or a destination read early, is wrong.
  kPoisoning,  // Late, and the destination is noise in between.
};

class MockDma {
 public:
  static constexpr int kNever = -1;

  MockDma(Copying copying, std::vector<Memory> banks, size_t cache_line_bytes, Random& random);

  CopyEngine engine();

  // The calls that fail, counted from 0 since the last reset.
  void reset(int failing_start = kNever, int failing_wait = kNever);

  int starts() const { return starts_; }
  int waits() const { return waits_; }
  uint64_t bytes_copied() const { return bytes_copied_; }
  bool is_idle() const { return in_flight_.empty(); }

 private:
  struct Extent {
    uintptr_t begin;
    uintptr_t end;
  };

  struct Transfer {
    Copy copy;
    bool inbound;
    Extent lines;  // The whole cache lines that its end in fast memory reaches into.
    Bytes lines_at_start;
  };

  bool start(const Copy& copy);
  bool wait();

  bool is_in_a_bank(Extent extent) const;
  void check_against_those_in_flight(const Transfer& transfer) const;

  Copying copying_;
  std::vector<Memory> banks_;
  size_t cache_line_bytes_;
  Random& random_;
  std::vector<Transfer> in_flight_;
  int starts_ = 0;
  int waits_ = 0;
  int failing_start_ = kNever;
  int failing_wait_ = kNever;
  uint64_t bytes_copied_ = 0;
};

}  // namespace tarn::test

// Memory that notices any access just outside it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "support/random.h"
#include "tarn/base/tensor.h"

namespace tarn::test {

using Bytes = std::vector<uint8_t>;

// How far a buffer lies from an inaccessible page, and at which of its ends.
struct Placement {
  size_t gap = 0;
  bool at_end = false;
};

// Hard against either page, or at an odd address.
Placement random_placement(Random& random);

// Reading or writing the guard page faults. The margins that aren't against it hold a pattern that
// the destructor checks, and AddressSanitizer refuses reads of them too.
class GuardedBuffer {
 public:
  // The buffer starts out as noise.
  GuardedBuffer(size_t size, Placement placement, Random& random);
  GuardedBuffer(size_t size, Random& random);
  GuardedBuffer(const Bytes& contents, Random& random);
  GuardedBuffer(const GuardedBuffer&) = delete;
  GuardedBuffer& operator=(const GuardedBuffer&) = delete;
  ~GuardedBuffer();

  uint8_t* data() const { return data_; }
  size_t size() const { return size_; }
  Memory memory() const { return {data_, size_}; }
  Bytes contents() const { return {data_, data_ + size_}; }

 private:
  size_t size_;
  size_t capacity_;
  uint8_t* pages_;
  uint8_t* data_;
  size_t margin_before_;
  size_t margin_after_;
};

}  // namespace tarn::test

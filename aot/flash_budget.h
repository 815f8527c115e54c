// Decides which operators may trade flash for time.
#pragma once

#include <map>

#include "aot/image.h"
#include "tarn/compiler/ahead_of_time.h"

namespace tarn::aot {

class FlashBudget {
 public:
  // True for a request that costs nothing, or that `allot` chose. It remembers the others.
  bool grants(const FlashRequest& request);

  // Chooses among those, by the time that each byte buys. Returns whether it chose any. A method
  // that needs a kernel of its own is chosen only if code counts in the budget.
  bool allot(int64_t bytes, bool may_add_kernels);

 private:
  struct Entry {
    FlashRequest request;
    bool is_granted = false;
  };

  std::map<std::pair<int32_t, FlashRequest::Use>, Entry> entries_;
};

// The code that a program links is only known once a device's compiler has built it. This is meant
// to be more, for any target at -O2 or -Os, with room for the kernels that `allot` may add.
int64_t most_code_bytes(const Image& image);

}  // namespace tarn::aot

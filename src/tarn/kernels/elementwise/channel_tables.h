// int8 operators whose other operand is a constant for each channel, as one table of 256 results
// for each channel. A chain of them, such as a batch normalisation, is still one table.
#pragma once

#include "tarn/backends/binary_loops.h"
#include "tarn/kernels/core/kernel.h"

namespace tarn {

struct ChannelTablesParams {
  static constexpr int32_t kEntries = 256;
  static constexpr int32_t kMaxLinks = 3;

  // One operator of the chain. Only the compiler reads these.
  struct Link {
    BinaryParams arithmetic;
    int32_t constants = 0;  // Their offset.
    BinaryOp op = BinaryOp::kAdd;
    bool has_one_constant = false;
    uint8_t unused[2] = {};
  };

  Extent extent;
  uint8_t link_count = 0;
  bool is_monotonic = false;  // A larger input never gives a smaller result.
  uint8_t unused[2] = {};
  Link links[kMaxLinks];
};

extern const Kernel kChannelTablesKernel;

}  // namespace tarn

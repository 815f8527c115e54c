// Writes a sparse constant out in full.
//
// It is stored as a tree with a level for each axis, and for each axis of its blocks. A dense level
// has every coordinate. A compressed one lists the coordinates that it has, and where each parent's
// begin, as a CSR matrix does.
#pragma once

#include "tarn/kernels/movement/constants.h"

namespace tarn {

struct DensifyParams {
  // Unsigned integers among the constants.
  struct List {
    int32_t offset = 0;
    int32_t count = 0;
  };
  struct Level {
    int32_t size = 0;
    int32_t stride = 0;  // In elements of the output.
    List starts;
    List coordinates;
    uint8_t start_bytes = 0;  // 0 for a dense level.
    uint8_t coordinate_bytes = 0;
    uint8_t unused[2] = {};
  };

  int32_t count = 0;
  List values;
  uint8_t value_bytes = 0;
  bool widens = false;  // From float16 to float32.
  uint8_t level_count = 0;
  uint8_t unused = 0;
  Level levels[kMaxRank];
};

// False if the lists contradict each other. With a null `out`, it only checks that.
bool densify(const DensifyParams& params, const uint8_t* constants, uint8_t* out);

extern const Kernel kDensifyKernel;

}  // namespace tarn

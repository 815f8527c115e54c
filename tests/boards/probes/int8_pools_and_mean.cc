// As int8_pools.cc, with a mean too.
#include "common/board.h"
#include "tarn/pooling.h"
#include "tarn/reduction.h"

namespace tarn::board {

int firmware_main() {
  const Memory memory = free_memory();
  auto* const data = static_cast<int8_t*>(memory.data);
  const auto& shape = *static_cast<const Shape*>(memory.data);
  const auto& options = *static_cast<const PoolOptions*>(memory.data);
  Status status = pool(Pool::kMax, data, shape, options, data, memory.bytes);
  if (status.ok()) status = pool(Pool::kAverage, data, shape, options, data, memory.bytes);
  const auto& axes = *static_cast<const ReduceOptions*>(memory.data);
  if (status.ok()) status = reduce(Reduction::kMean, data, shape, axes, data, memory.bytes);
  return status.ok() ? 0 : 1;
}

}  // namespace tarn::board

// Firmware that only pools int8, so that its size is what those pools take. It is never run.
#include "common/board.h"
#include "tarn/pooling.h"

namespace tarn::board {

int firmware_main() {
  const Memory memory = free_memory();
  auto* const data = static_cast<int8_t*>(memory.data);
  const auto& shape = *static_cast<const Shape*>(memory.data);
  const auto& options = *static_cast<const PoolOptions*>(memory.data);
  Status status = pool(Pool::kMax, data, shape, options, data, memory.bytes);
  if (status.ok()) status = pool(Pool::kAverage, data, shape, options, data, memory.bytes);
  return status.ok() ? 0 : 1;
}

}  // namespace tarn::board

#include "tarn/kernels/core/whole_tensors.h"

namespace tarn {

Layout whole_tensor_layout(const void* params) {
  const auto& header = *static_cast<const WholeTensorHeader*>(params);
  Layout layout;
  layout.input_count = header.input_count;
  layout.updated_count = header.updated_count;
  layout.operand_bytes = reinterpret_cast<const int32_t*>(&header + 1) + header.own_bytes / 4;
  layout.scratch_bytes = header.address_bytes() + header.scratch_bytes;
  layout.table_bytes = header.table_bytes;
  layout.divisible = false;
  return layout;
}

}  // namespace tarn

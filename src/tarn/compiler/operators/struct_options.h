// The options of MediaPipe's custom operators, which are the bytes of one of LiteRT's C structs.
// Each starts with the padding, and then the strides across and down.
#pragma once

#include "tarn/compiler/operators/operator.h"

namespace tarn::ops {

// Reads the first `count` int32 fields. The padding is also given as Tarn has it.
inline Status read_struct_options(Operation& op, int32_t count, int32_t* fields, Padding* padding) {
  enum : int32_t { kSame = 1, kValid };
  const Vector<uint8_t> bytes = op.stored.custom_options;
  if (bytes.size < count * kBytes<int32_t>) {
    return op.fail(Code::kInvalidModel, "its options have % bytes, but need %", bytes.size,
                   count * kBytes<int32_t>);
  }
  memcpy(fields, bytes.data, count * sizeof(int32_t));
  *padding = fields[0] == kSame ? Padding::kSame : Padding::kValid;
  if (fields[0] == kSame || fields[0] == kValid) return {};
  return op.fail(Code::kInvalidModel, "the padding % is neither SAME nor VALID", fields[0]);
}

}  // namespace tarn::ops

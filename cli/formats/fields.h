// Unsigned numbers within a binary file.
#pragma once

#include "support/common.h"

namespace tarn::cli {

enum class ByteOrder : uint8_t { kLittle, kBig };

// Of up to four bytes. Those past the end of the file read as zero.
inline uint32_t field_at(ByteSpan file, uint64_t offset, size_t bytes,
                         ByteOrder order = ByteOrder::kLittle) {
  uint32_t value = 0;
  for (size_t i = 0; i < bytes && offset + i < file.size(); ++i) {
    const size_t place = order == ByteOrder::kLittle ? i : bytes - 1 - i;
    value |= uint32_t{static_cast<uint8_t>(file[offset + i])} << 8 * place;
  }
  return value;
}

// Of up to four bytes.
inline std::string little_endian(uint32_t value, size_t bytes) {
  std::string field;
  for (size_t i = 0; i < bytes; ++i) field += static_cast<char>(value >> 8 * i);
  return field;
}

}  // namespace tarn::cli

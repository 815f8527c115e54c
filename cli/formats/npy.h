// NumPy's .npy format.
#pragma once

#include "support/common.h"

namespace tarn::cli {

struct Array {
  std::string type;  // NumPy's name, which may be one that Tarn lacks.
  char kind = 'f';   // NumPy's letter: f, i, u or b.
  size_t element_bytes = 0;
  std::vector<int64_t> dims;
  Bytes data;  // Little-endian, in C order.

  std::vector<double> values() const;
};

bool is_npy(ByteSpan file);

// Takes either byte order and either memory order, and up to 64 axes. Refuses a damaged file.
Array parse_npy(ByteSpan file);

Bytes format_npy(const TensorInfo& tensor, const Bytes& data);

}  // namespace tarn::cli

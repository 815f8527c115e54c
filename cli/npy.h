// NumPy's .npy format.
#pragma once

#include "common.h"

namespace tarn::cli {

struct Array {
  std::string type;  // NumPy's name, which may be one that Tarn lacks.
  std::vector<int64_t> dims;
  Bytes data;  // Little-endian, in C order.
};

bool is_npy(const Bytes& file);

// Takes either byte order and either memory order. Refuses a damaged file.
Array parse_npy(const Bytes& file);

Bytes format_npy(const OutputTensor& tensor);

}  // namespace tarn::cli

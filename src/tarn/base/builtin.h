// The operators that Tarn has, with the format's codes and its names in CamelCase.
// operator_list.h has the names: kAdd, kConv2d and so on.
#pragma once

#include <stdint.h>

namespace tarn {

// The format knows CUSTOM operators only by name. Tarn numbers those that it has from here.
constexpr int32_t kFirstCustomCode = 1000;

enum class Builtin : int16_t {
  kCustom = 32,  // Any operator that the caller supplies.
#define TARN_OPERATOR(name, code, ...) name = (code),
#include "tarn/base/operator_list.h"
#undef TARN_OPERATOR
};

}  // namespace tarn

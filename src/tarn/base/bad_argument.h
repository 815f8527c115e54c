// The refusal of a call that is itself wrong. It is not in status.h, which users include.
#pragma once

#include "tarn/base/status.h"

namespace tarn {

constexpr Status bad_argument(const char* message) { return {Code::kInvalidArgument, message}; }

}  // namespace tarn

#pragma once

#include <cstdio>
#include <cstdlib>

namespace tarn::fuzz {

// libFuzzer keeps the input that ends the process.
inline void require(bool holds, const char* promise, const char* detail = "") {
  if (holds) return;
  std::fprintf(stderr, "broken promise: %s\n%s\n", promise, detail);
  std::abort();
}

}  // namespace tarn::fuzz

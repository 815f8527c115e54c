// Build options that save flash by leaving things out. A model that needs what is missing is
// refused when it loads. docs/library.md describes them.
#pragma once

#include "tarn/base/builtin.h"
#include "tarn/base/tensor.h"

// For builds that can't pass flags: the options may stand in a header on the include path.
#if __has_include("tarn_config.h")
#include "tarn_config.h"
#endif

// 0: errors have codes, but no text.
#ifndef TARN_MESSAGES
#define TARN_MESSAGES 1
#endif

// 0: only the tuned back end's loops, and not the portable ones that it falls back on.
#ifndef TARN_GENERAL_KERNELS
#define TARN_GENERAL_KERNELS 1
#endif

// 0: no runs of rows, so every plan is layer by layer.
#ifndef TARN_STREAMING
#define TARN_STREAMING 1
#endif

// 0: no fast banks and no tiles.
#ifndef TARN_FAST_MEMORY
#define TARN_FAST_MEMORY 1
#endif

// 0: no float16 or int4 weights.
#ifndef TARN_PACKED_WEIGHTS
#define TARN_PACKED_WEIGHTS 1
#endif

// 1: less code and more instructions, for the same results.
#ifndef TARN_SMALL_CODE
#define TARN_SMALL_CODE 0
#endif

namespace tarn {

// These are always inlined, and have no loops, so that a plain `if` on them folds away at -Os too.
template <auto... kKept, class T>
[[gnu::always_inline]] constexpr bool is_among([[maybe_unused]] T value) {
  return ((value == kKept) || ...);
}

// -DTARN_OPERATORS=Builtin::kConv2d,Builtin::kSoftmax keeps only those. Any of `ops` will do.
template <class... Builtins>
[[gnu::always_inline]] constexpr bool has_operator([[maybe_unused]] Builtins... ops) {
#ifdef TARN_OPERATORS
  return (is_among<TARN_OPERATORS>(ops) || ...);
#else
  return true;
#endif
}

// -DTARN_TYPES=Type::kInt8 keeps only the loops for those.
[[gnu::always_inline]] constexpr bool has_type([[maybe_unused]] Type type) {
#ifdef TARN_TYPES
  return is_among<TARN_TYPES>(type);
#else
  return true;
#endif
}

}  // namespace tarn

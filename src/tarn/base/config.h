// Build options that save flash by leaving things out. A model that needs what is missing is
// refused when it loads. docs/library.md describes them.
#pragma once

#include "tarn/base/tensor.h"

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

namespace tarn {

// The operators that Tarn has, with the format's codes.
enum class Builtin : int16_t {
  kAdd = 0,
  kAveragePool2d = 1,
  kConv2d = 3,
  kDepthwiseConv2d = 4,
  kDequantize = 6,
  kFullyConnected = 9,
  kL2Pool2d = 12,
  kMaxPool2d = 17,
  kMul = 18,
  kReshape = 22,
  kSoftmax = 25,
  kMean = 40,
  kArgMax = 56,
  kSum = 74,
  kArgMin = 79,
  kReduceProd = 81,
  kReduceMax = 82,
  kReduceMin = 89,
  kReduceAny = 91,
  kLeakyRelu = 98,
  kQuantize = 114,
  kReduceAll = 140,
};

// -DTARN_OPERATORS=Builtin::kConv2d,Builtin::kSoftmax keeps only those. Any of `ops` will do.
template <class... Builtins>
constexpr bool has_operator([[maybe_unused]] Builtins... ops) {
#ifdef TARN_OPERATORS
  constexpr Builtin kKept[] = {TARN_OPERATORS};
  for (const Builtin kept : kKept) {
    if (((kept == ops) || ...)) return true;
  }
  return false;
#else
  return true;
#endif
}

// -DTARN_TYPES=Type::kInt8 keeps only the loops for those.
constexpr bool has_type([[maybe_unused]] Type type) {
#ifdef TARN_TYPES
  constexpr Type kKept[] = {TARN_TYPES};
  for (const Type kept : kKept) {
    if (kept == type) return true;
  }
  return false;
#else
  return true;
#endif
}

}  // namespace tarn

// What the lists among the build options keep, as conditions that fold away.
#pragma once

#include "tarn/base/builtin.h"
#include "tarn/base/config.h"
#include "tarn/base/tensor.h"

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

// Whether a program can have subgraphs.
constexpr bool kHasSubgraphs =
    has_operator(Builtin::kIf, Builtin::kWhile, Builtin::kCallOnce, Builtin::kStablehloComposite);

// Whether the build has any of the CUSTOM operators that Tarn knows.
constexpr bool kHasKnownCustomOperators =
#define TARN_OPERATOR(name, code, ...) \
  ((code) >= kFirstCustomCode && has_operator(Builtin::name)) ||
#include "tarn/base/operator_list.h"
#undef TARN_OPERATOR
    false;  // NOLINT(readability-simplify-boolean-expr)

// Whether a program can have jumps, or steps that update a value in place or take whole tensors. A
// build without them has no code for variables of any kind.
constexpr bool kHasState =
    kHasSubgraphs || kHasKnownCustomOperators ||
    has_operator(Builtin::kCustom, Builtin::kVarHandle, Builtin::kReadVariable,
                 Builtin::kAssignVariable, Builtin::kDynamicUpdateSlice, Builtin::kSvdf,
                 Builtin::kDensify, Builtin::kUnidirectionalSequenceLstm);

// Whether a step can read a part of a value: see Source.
constexpr bool kHasViews = has_operator(Builtin::kSlice, Builtin::kStridedSlice, Builtin::kSplit,
                                        Builtin::kSplitV, Builtin::kUnpack);

// -DTARN_TYPES=Type::kInt8 keeps only the micro-kernels for those.
[[gnu::always_inline]] constexpr bool has_type([[maybe_unused]] Type type) {
#ifdef TARN_TYPES
  return is_among<TARN_TYPES>(type);
#else
  return true;
#endif
}

// A build with neither doesn't read such tensors.
constexpr bool kHasUnsignedWords = has_type(Type::kUint32) || has_type(Type::kUint64);

constexpr bool kHasComplex = has_operator(Builtin::kRfft2d);

// They run on the int8 micro-kernels.
constexpr bool kHasUint8Layers =
    TARN_UINT8_LAYERS && has_type(Type::kUint8) && has_type(Type::kInt8);

}  // namespace tarn

// Portable micro-kernels with one input.
#pragma once

#include "tarn/backends/portable/copy.h"
#include "tarn/backends/portable/unary_arithmetic.h"
#include "tarn/backends/selection.h"

namespace tarn::portable {

template <class Apply, class From>
void apply_function(const Block& block, const MapParams& params) {
  const Apply apply{params};
  const int32_t lanes = block.lanes;
  for_each_pixel(block, [&](const uint8_t* in, uint8_t* out) {
    for (int32_t lane = 0; lane < lanes; ++lane) store(out, lane, apply(load<From>(in, lane)));
  });
}

inline void look_up(const Block& block, const uint8_t* table) {
  const int32_t lanes = block.lanes;
  for_each_pixel(block, [&](const uint8_t* in, uint8_t* out) {
    int32_t left = lanes;
    for (; !kSmallCode && left >= 8; left -= 8, in += 8, out += 8) {
      _Pragma("GCC unroll 8") for (int32_t i = 0; i < 8; ++i) out[i] = table[in[i]];
    }
    for (; left != 0; --left) *out++ = table[*in++];
  });
}

inline void flip_signs(const Block& block, const MapParams& /*params*/) { flip_top_bits(block); }

template <UnaryOp kOp, class From, class To = From, class Apply = Function<kOp, From, To>>
using Applies = Entry<UnaryLoops, kOp, From, To, &apply_function<Apply, From>>;

template <UnaryOp kOp, class T>
using ViaFloats = Applies<kOp, T, T, ThroughFloats<kOp, T>>;

// Casts from one type to each of `To`. The operator never asks for one to the same type.
template <class From, class... To>
constexpr Offer<UnaryLoops> select_cast_from(Key<UnaryOp> key) {
  return select_from<UnaryLoops, Applies<UnaryOp::kCast, From, To>...,
                     Applies<UnaryOp::kIsNonZero, From, uint8_t>>(key);
}

constexpr Offer<UnaryLoops> select_cast(Key<UnaryOp> key) {
  using I8 = int8_t;
  using U8 = uint8_t;
  using I16 = int16_t;
  using I32 = int32_t;
  using I64 = int64_t;
  using U32 = uint32_t;
  constexpr UnaryOp kBool = UnaryOp::kIsNonZero;
  if (key.op() == kBool && key.to() != Lane::kU8) {
    return select_from<UnaryLoops, Applies<kBool, U8, float>, Applies<kBool, U8, I8>,
                       Applies<kBool, U8, I16>, Applies<kBool, U8, I32>, Applies<kBool, U8, I64>,
                       Applies<kBool, U8, U32>>(key);
  }
  switch (key.from()) {
    case Lane::kF32:
      return select_cast_from<float, I8, U8, I16, I32, I64, U32>(key);
    case Lane::kI8:
      return select_cast_from<I8, float, U8, I16, I32, I64, U32>(key);
    case Lane::kU8:
      return select_cast_from<U8, float, I8, I16, I32, I64, U32>(key);
    case Lane::kI16:
      return select_cast_from<I16, float, I8, U8, I32, I64, U32>(key);
    case Lane::kI32:
      return select_cast_from<I32, float, I8, U8, I16, I64>(key);
    case Lane::kU32:
      return select_cast_from<U32, float, I8, U8, I16, I64>(key);
    default:
      return select_cast_from<I64, float, I8, U8, I16, I32, U32>(key);
  }
}

// Q stands for int8 and int16.
template <class... Q>
constexpr Offer<UnaryLoops> select_unary_for(Key<UnaryOp> key) {
  using Op = UnaryOp;
  // clang-format off
  return select_from<UnaryLoops,
      Entry<UnaryLoops, Op::kLookUp, int8_t, int8_t, nullptr, &look_up>,
      Applies<Op::kClamp, float>, Applies<Op::kClamp, Q>...,
      Applies<Op::kAbs, float>, Applies<Op::kAbs, Q>...,
      Applies<Op::kAbs, int32_t>, Applies<Op::kAbs, int64_t>,
      Applies<Op::kNegate, float>, Applies<Op::kNegate, int32_t>, Applies<Op::kNegate, int64_t>,
      Applies<Op::kSquare, float>, Applies<Op::kSin, float>, Applies<Op::kCos, float>,
      Applies<Op::kFloor, float>, Applies<Op::kCeil, float>, Applies<Op::kRound, float>,
      Applies<Op::kSqrt, float>, ViaFloats<Op::kSqrt, Q>...,
      Applies<Op::kRsqrt, float>, Applies<Op::kRsqrt, int8_t, int8_t, Rsqrt8>,
      ViaFloats<Op::kRsqrt, int16_t>,
      Applies<Op::kExp, float>, ViaFloats<Op::kExp, Q>...,
      Applies<Op::kLog, float>, ViaFloats<Op::kLog, Q>...,
      Applies<Op::kLogistic, float>, Applies<Op::kLogistic, int8_t, int8_t, Squash8<Op::kLogistic>>,
      Applies<Op::kLogistic, int16_t, int16_t, Squash16<Op::kLogistic>>,
      Applies<Op::kTanh, float>, Applies<Op::kTanh, int8_t, int8_t, Squash8<Op::kTanh>>,
      Applies<Op::kTanh, int16_t, int16_t, Squash16<Op::kTanh>>,
      Applies<Op::kElu, float>, ViaFloats<Op::kElu, Q>...,
      Applies<Op::kGelu, float>, ViaFloats<Op::kGelu, Q>...,
      Applies<Op::kGeluByTanh, float>, ViaFloats<Op::kGeluByTanh, Q>...,
      Applies<Op::kHardSwish, float>, Applies<Op::kHardSwish, int8_t, int8_t, HardSwish8>,
      ViaFloats<Op::kHardSwish, int16_t>,
      Applies<Op::kIsZero, uint8_t>,
      Applies<Op::kSign, float>, Applies<Op::kSign, int32_t>, ViaFloats<Op::kSign, Q>...,
      Applies<Op::kRequantize, Q, int32_t>..., Applies<Op::kRequantize, int32_t, Q>...,
      Entry<UnaryLoops, Op::kFlipSign, int8_t, uint8_t, &flip_signs>,
      Entry<UnaryLoops, Op::kFlipSign, uint8_t, int8_t, &flip_signs>
  >(key);
  // clang-format on
}

constexpr Offer<UnaryLoops> select_unary(const UnaryKind& kind) {
  const Key<UnaryOp> key = key_of(kind.op, kind.from, kind.to);
  const bool casts = kind.op == UnaryOp::kCast || kind.op == UnaryOp::kIsNonZero;
  constexpr bool kHasCasts = kNeeded<>.has(UnaryOp::kCast);
  return kHasCasts && casts ? select_cast(key) : select_unary_for<int8_t, int16_t>(key);
}

}  // namespace tarn::portable

#include "tarn/backends/portable/unary_arithmetic.h"

namespace tarn::portable {
namespace {

template <class Apply, class From>
void map(const Block& block, const MapParams& params) {
  const Apply apply{params};
  const int32_t lanes = block.lanes;
  for_each_pixel(block, [&](const uint8_t* in, uint8_t* out) {
    for (int32_t lane = 0; lane < lanes; ++lane) store(out, lane, apply(load<From>(in, lane)));
  });
}

void look_up(const Block& block, const uint8_t* table) {
  const int32_t lanes = block.lanes;
  for_each_pixel(block, [&](const uint8_t* in, uint8_t* out) {
    int32_t left = lanes;
    for (; !kSmallCode && left >= 8; left -= 8, in += 8, out += 8) {
      _Pragma("GCC unroll 8") for (int32_t i = 0; i < 8; ++i) out[i] = table[in[i]];
    }
    for (; left != 0; --left) *out++ = table[*in++];
  });
}

void flip_signs(const Block& block, const MapParams& /*params*/) {
  const int32_t lanes = block.lanes;
  for_each_pixel(block, [&](const uint8_t* in, uint8_t* out) {
    for (int32_t i = 0; i < lanes / 4; ++i) store(out, i, load<uint32_t>(in, i) ^ 0x80808080U);
    for (int32_t i = lanes & ~3; i < lanes; ++i) out[i] = in[i] ^ 0x80;
  });
}

template <UnaryOp kOp, class From, class To = From, class Apply = Function<kOp, From, To>>
using Maps = Entry<UnaryLoops, kOp, From, To, &map<Apply, From>>;

template <UnaryOp kOp, class T>
using MapsThroughFloats = Maps<kOp, T, T, ThroughFloats<kOp, T>>;

// Casts from one type to each of `To`. The operator never asks for one to the same type.
template <class From, class... To>
Offer<UnaryLoops> offer_cast_from(Key<UnaryOp> key) {
  return offer_from<UnaryLoops, Maps<UnaryOp::kCast, From, To>...,
                    Maps<UnaryOp::kIsNonZero, From, uint8_t>>(key);
}

Offer<UnaryLoops> offer_cast(Key<UnaryOp> key) {
  using I8 = int8_t;
  using U8 = uint8_t;
  using I16 = int16_t;
  using I32 = int32_t;
  using I64 = int64_t;
  constexpr UnaryOp kBool = UnaryOp::kIsNonZero;
  if (key.op() == kBool && key.to() != Lane::kU8) {
    return offer_from<UnaryLoops, Maps<kBool, U8, float>, Maps<kBool, U8, I8>, Maps<kBool, U8, I16>,
                      Maps<kBool, U8, I32>, Maps<kBool, U8, I64>>(key);
  }
  switch (key.from()) {
    case Lane::kF32:
      return offer_cast_from<float, I8, U8, I16, I32, I64>(key);
    case Lane::kI8:
      return offer_cast_from<I8, float, U8, I16, I32, I64>(key);
    case Lane::kU8:
      return offer_cast_from<U8, float, I8, I16, I32, I64>(key);
    case Lane::kI16:
      return offer_cast_from<I16, float, I8, U8, I32, I64>(key);
    case Lane::kI32:
      return offer_cast_from<I32, float, I8, U8, I16, I64>(key);
    default:
      return offer_cast_from<I64, float, I8, U8, I16, I32>(key);
  }
}

// Q stands for int8 and int16.
template <class... Q>
Offer<UnaryLoops> offer_for(Key<UnaryOp> key) {
  using Op = UnaryOp;
  // clang-format off
  return offer_from<UnaryLoops,
      Entry<UnaryLoops, Op::kLookUp, int8_t, int8_t, nullptr, &look_up>,
      Maps<Op::kClamp, float>, Maps<Op::kClamp, Q>...,
      Maps<Op::kAbs, float>, Maps<Op::kAbs, Q>..., Maps<Op::kAbs, int32_t>, Maps<Op::kAbs, int64_t>,
      Maps<Op::kNegate, float>, Maps<Op::kNegate, int32_t>, Maps<Op::kNegate, int64_t>,
      Maps<Op::kSquare, float>, Maps<Op::kSin, float>, Maps<Op::kCos, float>,
      Maps<Op::kFloor, float>, Maps<Op::kCeil, float>, Maps<Op::kRound, float>,
      Maps<Op::kSqrt, float>, MapsThroughFloats<Op::kSqrt, Q>...,
      Maps<Op::kRsqrt, float>, Maps<Op::kRsqrt, int8_t, int8_t, Rsqrt8>,
      MapsThroughFloats<Op::kRsqrt, int16_t>,
      Maps<Op::kExp, float>, MapsThroughFloats<Op::kExp, Q>...,
      Maps<Op::kLog, float>, MapsThroughFloats<Op::kLog, Q>...,
      Maps<Op::kLogistic, float>, Maps<Op::kLogistic, int8_t, int8_t, Squash8<Op::kLogistic>>,
      Maps<Op::kLogistic, int16_t, int16_t, Squash16<Op::kLogistic>>,
      Maps<Op::kTanh, float>, Maps<Op::kTanh, int8_t, int8_t, Squash8<Op::kTanh>>,
      Maps<Op::kTanh, int16_t, int16_t, Squash16<Op::kTanh>>,
      Maps<Op::kElu, float>, MapsThroughFloats<Op::kElu, Q>...,
      Maps<Op::kGelu, float>, MapsThroughFloats<Op::kGelu, Q>...,
      Maps<Op::kGeluByTanh, float>, MapsThroughFloats<Op::kGeluByTanh, Q>...,
      Maps<Op::kHardSwish, float>, Maps<Op::kHardSwish, int8_t, int8_t, HardSwish8>,
      MapsThroughFloats<Op::kHardSwish, int16_t>,
      Maps<Op::kIsZero, uint8_t>,
      Maps<Op::kRequantize, Q, int32_t>..., Maps<Op::kRequantize, int32_t, Q>...,
      Entry<UnaryLoops, Op::kFlipSign, int8_t, uint8_t, &flip_signs>,
      Entry<UnaryLoops, Op::kFlipSign, uint8_t, int8_t, &flip_signs>
  >(key);
  // clang-format on
}

}  // namespace

Offer<UnaryLoops> offer_unary(const UnaryKind& kind) {
  const Key<UnaryOp> key = key_of(kind.op, kind.from, kind.to);
  const bool casts = kind.op == UnaryOp::kCast || kind.op == UnaryOp::kIsNonZero;
  return has_operator(Builtin::kCast) && casts ? offer_cast(key) : offer_for<int8_t, int16_t>(key);
}

}  // namespace tarn::portable

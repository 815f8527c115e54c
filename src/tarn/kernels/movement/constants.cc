#include "tarn/kernels/movement/constants.h"

namespace tarn {
namespace {

[[maybe_unused]] float widened(uint32_t half) {
  constexpr uint32_t kSmallestNormal = 0x400;
  constexpr uint32_t kInfinity = 0x7C00;
  const uint32_t magnitude = half & 0x7FFF;
  // The exponent's bias goes from 15 to 127, and the largest exponent stays the largest.
  uint32_t bits = (magnitude << 13) + ((magnitude >= kInfinity ? 224U : 112U) << 23);
  if (magnitude < kSmallestNormal)
    bits = bit_cast<uint32_t>(static_cast<float>(magnitude) * 0x1p-24F);
  return bit_cast<float>(bits | (half & 0x8000) << 16);
}

Layout unpack_layout(const void* params) {
  const auto& p = *static_cast<const UnpackParams*>(params);
  Layout layout;
  layout.inputs[0] = {1, 1, stored_bytes(p.count, Type::kInt8, p.packing)};
  layout.output = {1, 1, p.count};
  layout.divisible = false;
  return layout;
}

Status run_unpack(const void* params, const Operands& operands, const Work& /*work*/) {
  const auto& p = *static_cast<const UnpackParams*>(params);
  const auto unpack = p.packing == Packing::kFloat16 ? unpack_float16 : unpack_int4;
  unpack(operands.inputs[0].data, {0, p.count}, operands.output.data);
  return {};
}

Layout literal_layout(const void* params) {
  Layout layout;
  layout.input_count = 0;
  layout.output = {1, 1, load<int32_t>(static_cast<const uint8_t*>(params))};
  layout.divisible = false;
  return layout;
}

Status run_literal(const void* params, const Operands& operands, const Work& /*work*/) {
  memcpy(operands.output.data, static_cast<const uint8_t*>(params) + offsetof(LiteralParams, bytes),
         operands.output.row_stride);
  return {};
}

Layout constant_layout(const void* params) {
  Layout layout = literal_layout(params);
  layout.inputs[0] = layout.output;
  layout.input_count = 1;
  return layout;
}

Status run_constant(const void* /*params*/, const Operands& operands, const Work& /*work*/) {
  memcpy(operands.output.data, operands.inputs[0].data, operands.output.row_stride);
  return {};
}

}  // namespace

void unpack_float16(const uint8_t* packed, Range range, uint8_t* to) {
  const uint8_t* const from = packed + 2 * range.begin;
  const int32_t count = range.size();
  for (int32_t i = 0; i < count; ++i) {
#if defined(__ARM_FP) && (__ARM_FP & 2) != 0 && defined(__thumb2__)
    float x;  // These FPUs have an instruction for it.
    __asm__("vcvtb.f32.f16 %0, %1" : "=t"(x) : "t"(uint32_t{load<uint16_t>(from, i)}));
    store(to, i, x);
#else
    store(to, i, widened(load<uint16_t>(from, i)));
#endif
  }
}

void unpack_int4(const uint8_t* packed, Range range, uint8_t* to) {
  const auto unpack_one = [&](int32_t i) {
    const int32_t nibble = packed[i >> 1] >> (4 * (i & 1)) & 15;
    *to++ = static_cast<uint8_t>((nibble ^ 8) - 8);
  };
  int32_t i = range.begin;
  if (!kSmallCode) {
    if (i % 2 != 0 && i < range.end) unpack_one(i++);
    const uint8_t* from = packed + (i >> 1);
    const int32_t words = (range.end - i) >> 2;
    for (int32_t word = 0; word < words; ++word) {
      // A nibble goes to the bottom of each byte, and its sign then fills the top.
      const uint32_t bytes = from[2 * word] | from[2 * word + 1] << 16;
      const uint32_t nibbles = (bytes | bytes << 4) & 0x0F0F0F0F;
      store(to, word, nibbles | (nibbles & 0x08080808) * 30);
    }
    i += 4 * words;
    to += 4 * words;
  }
  for (; i < range.end; ++i) unpack_one(i);
}

const Kernel kUnpackKernel{unpack_layout, nullptr, run_unpack};
const Kernel kLiteralKernel{literal_layout, nullptr, run_literal};
const Kernel kConstantKernel{constant_layout, nullptr, run_constant};

}  // namespace tarn

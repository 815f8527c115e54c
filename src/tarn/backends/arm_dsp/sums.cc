#include "tarn/backends/arm_dsp/detect.h"

#if TARN_HAS_ARM_DSP
#include "tarn/backends/arm_dsp/sums.h"

namespace tarn::arm_dsp {
namespace {

template <class Value>
TARN_INLINE Value take(const uint8_t*& from) {
  from += sizeof(Value);
  return load<Value>(from, -1);
}

void add_biases(const int32_t* sums, const uint8_t* biases, int32_t count, uint8_t* out) {
  const auto biased = [&](int32_t i) { return wrapping_add(sums[i], load<int32_t>(biases, i)); };
  for (; count >= 4; count -= 4, sums += 4, biases += 16, out += 16) {
    const int32_t four[] = {biased(0), biased(1), biased(2), biased(3)};
    TARN_UNROLL for (int32_t i = 0; i < 4; ++i) store(out, i, four[i]);
  }
  for (int32_t i = 0; i < count; ++i) store(out, i, biased(i));
}

}  // namespace

template <class T>
template <int32_t kPixels, bool kOnce, bool kPerChannel>
void Sums<T>::write_usual(uint8_t* out, int32_t stride) const {
  const int32_t* sums = of_pixel[0];
  const int32_t* const end = sums + count_;
  const uint8_t* biases = bias_;
  const uint8_t* multipliers = multipliers_;
  const int8_t* shifts = shifts_;
  const int32_t addend = addend_;
  Shrink shrink({load<int32_t>(multipliers), *shifts});
  const auto finish = [&](int32_t products, int32_t bias) __attribute__((always_inline)) {
    const int32_t sum = wrapping_add(products, bias);
    const int32_t twice = kOnce ? shrink.twice_unrounded(sum) : shrink.twice(sum);
    return static_cast<T>(saturated_half<T>(twice, addend));
  };
    // With one pixel, the loop's own cycles and the waits for loads would be a third of the work.
    // So this is the loop below, four channels at a time and with each one's loads together.
    // Without optimisation, compilers can't find it the registers.
#if defined(__OPTIMIZE__) && !TARN_SMALL_CODE
  if (kPixels == 1 && count_ >= 4) {
    int32_t x;
    int32_t bias;
    // clang-format off
    __asm__ volatile(
        "1: .rept 4\n"
        "ldr %[x], [%[sums]], #4\n ldr %[bias], [%[biases]], #4\n"
        ".if %c[per_channel]\n"
        "ldr %[doubled], [%[multipliers]], #4\n ldrsb %[bits], [%[shifts]], #1\n"
        "lsl %[doubled], #1\n mvn %[bits], %[bits]\n"
        ".endif\n"
        "add %[x], %[bias]\n"
        ".if %c[once]\n smmla %[x], %[x], %[doubled], %[x]\n"
        ".else\n smmlar %[x], %[x], %[doubled], %[x]\n add %[x], %[x], %[x], asr #31\n .endif\n"
        "asr %[x], %[bits]\n qadd %[x], %[x], %[addend]\n ssat %[x], #8 * %c[bytes], %[x], asr #1\n"
        ".if %c[bytes] == 1\n strb %[x], [%[out]], #1\n .else\n strh %[x], [%[out]], #2\n .endif\n"
        ".endr\n"
        "cmp %[sums], %[fours]\n bne 1b\n"
        : [x] "=&r"(x), [bias] "=&r"(bias), [doubled] "+&r"(shrink.doubled), [bits] "+&r"(shrink.bits),
          [sums] "+&r"(sums), [biases] "+&r"(biases), [multipliers] "+&r"(multipliers),
          [shifts] "+&r"(shifts), [out] "+&r"(out)
        : [fours] "r"(sums + (count_ & -4)), [addend] "r"(addend),
          [per_channel] "i"(int{kPerChannel}), [once] "i"(int{kOnce}), [bytes] "i"(sizeof(T))
        : "cc", "memory");
    // clang-format on
    if (sums == end) return;
  }
#endif
  do {
    if (kPerChannel) shrink = Shrink({take<int32_t>(multipliers), *shifts++});
    const auto bias = take<int32_t>(biases);
    if (kPixels == 2) store(out + stride, 0, finish(sums[sizeof(SumRow) / 4], bias));
    store(out, 0, finish(*sums++, bias));
    out += sizeof(T);
  } while (sums != end);
}

template <class T>
void clamp_outputs(const Block& block, ClampRange clamp_range) {
  constexpr int32_t kInWord = 4 / kBytes<T>;
  const uint32_t low = in_all_lanes(static_cast<T>(clamp_range.low));
  const uint32_t high = in_all_lanes(static_cast<T>(clamp_range.high));
  const auto held = [=](uint32_t x) { return extreme<T, false>(extreme<T, true>(x, low), high); };
  const int32_t lanes = block.lanes;
  const int32_t words = kSmallCode ? 0 : lanes / kInWord;
  portable::for_each_pixel(block, [&](const uint8_t* /*in*/, uint8_t* out) {
    for (int32_t i = 0; i < words; ++i) store(out, i, held(load<uint32_t>(out, i)));
    for (int32_t i = words * kInWord; i < lanes; ++i)
      store(out, i, static_cast<T>(held(load<T>(out, i))));
  });
}

template void clamp_outputs<int8_t>(const Block&, ClampRange);
template void clamp_outputs<int16_t>(const Block&, ClampRange);

template <class T>
void Sums<T>::write_general(int32_t pixels, uint8_t* out, int32_t stride) const {
  for (int32_t pixel = 0; pixel < pixels; ++pixel, out += stride) {
    if (!kSmallCode && raw_ && !channels_.wide) {
      add_biases(of_pixel[pixel], bias_, count_, out + 4 * first_);
      continue;
    }
    for (int32_t i = 0; i < count_; ++i) {
      portable::store_products<T>(channels_, raw_, out, first_ + i, of_pixel[pixel][i]);
    }
  }
}

template class Sums<int8_t>;
template class Sums<int16_t>;

#define TARN_WRITERS(T, once)                                                  \
  template void Sums<T>::write_usual<1, once, false>(uint8_t*, int32_t) const; \
  template void Sums<T>::write_usual<1, once, true>(uint8_t*, int32_t) const;  \
  template void Sums<T>::write_usual<2, once, false>(uint8_t*, int32_t) const; \
  template void Sums<T>::write_usual<2, once, true>(uint8_t*, int32_t) const;
TARN_WRITERS(int8_t, false)
TARN_WRITERS(int16_t, false)
TARN_WRITERS(int16_t, true)

}  // namespace tarn::arm_dsp
#endif  // TARN_HAS_ARM_DSP

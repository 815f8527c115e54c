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
  do {
    if (kPerChannel) shrink = Shrink({take<int32_t>(multipliers), *shifts++});
    const auto bias = take<int32_t>(biases);
    const auto finish = [&](int32_t products) __attribute__((always_inline)) {
      const int32_t sum = wrapping_add(products, bias);
      const int32_t twice = kOnce ? shrink.twice_unrounded(sum) : shrink.twice(sum);
      return static_cast<T>(saturated_half<T>(twice, addend));
    };
    if (kPixels == 2) store(out + stride, 0, finish(sums[sizeof(SumRow) / 4]));
    store(out, 0, finish(*sums++));
    out += sizeof(T);
  } while (sums != end);
}

template <class T>
void Sums<T>::clamp_outputs(int32_t pixels, uint8_t* out, int32_t stride) const {
  const ClampRange clamp_range = channels_.limits;
  const int32_t count = count_;
  for (; pixels != 0; --pixels, out += stride) {
    for (int32_t i = 0; i < count; ++i) {
      store(out, i,
            static_cast<T>(clamp<int32_t>(load<T>(out, i), clamp_range.low, clamp_range.high)));
    }
  }
}

template <class T>
void Sums<T>::write_carefully(int32_t pixels, uint8_t* out, int32_t stride) const {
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

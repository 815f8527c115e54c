#include "tarn/backends/arm_dsp/signal.h"

#if TARN_HAS_ARM_DSP
#include "tarn/backends/arm_dsp/instructions.h"
#include "tarn/backends/portable/signal.h"

namespace tarn::arm_dsp {
namespace {

// A word of samples times a word of weights.
template <class T>
TARN_INLINE int32_t add_products(int32_t sum, uint32_t samples, uint32_t weights,
                                 uint32_t minus_zero) {
  if (kSame<T, int16_t>) return add_both_products(sum, samples, weights);
  sum = add_both_products(sum, add_even_int8(minus_zero, samples), even_int8(weights));
  return add_both_products(sum, add_odd_int8(minus_zero, samples), odd_int8(weights));
}

// Divides a complex number by four. It is one word, with its real part in the low half.
TARN_INLINE uint32_t quarter(uint32_t x, uint32_t twice_factor, uint32_t half) {
  uint32_t re;
  __asm__("smlabb %1, %0, %2, %3\n smlatb %0, %0, %2, %3\n pkhtb %0, %0, %1, asr #16"
          : "+r"(x), "=&r"(re)
          : "r"(twice_factor), "r"(half));
  return x;
}

// The complex product of x and a twiddle factor, in Q15.
TARN_INLINE uint32_t turned(uint32_t x, uint32_t twiddle, uint32_t half) {
  uint32_t re;
  __asm__(
      "smusd %1, %0, %2\n smuadx %0, %0, %2\n"
      "add %1, %3, %1, lsl #1\n add %0, %3, %0, lsl #1\n pkhtb %0, %0, %1, asr #16"
      : "+r"(x), "=&r"(re)
      : "r"(twiddle), "r"(half));
  return x;
}

// The first pass's twiddles are all 32767 / 32768, which leaves a quartered number as it is.
template <bool kInverse, bool kFirst>
TARN_NOINLINE void run_pass(const Butterflies& pass) {
  using Word __attribute__((may_alias)) = uint32_t;
  constexpr uint32_t kFactor = 2 * (INT16_MAX / 4);
  constexpr uint32_t kHalf = 1 << 15;
  const int32_t span = kFirst ? 1 : pass.span;
  auto* x = reinterpret_cast<Word*>(pass.data);
  const auto* const twiddles = reinterpret_cast<const Word*>(pass.twiddles);
  for (const Word* const end = x + 4 * span * pass.groups; x != end; x += 3 * span) {
    for (const Word* twiddle = twiddles; twiddle != twiddles + span; ++twiddle, ++x) {
      const auto input = [&](int32_t k) __attribute__((always_inline)) {
        const uint32_t part = quarter(x[k * span], kFactor, kHalf);
        return kFirst || k == 0 ? part : turned(part, twiddle[(k - 1) * span], kHalf);
      };
      const uint32_t second = input(1);
      const uint32_t fourth = input(3);
      const uint32_t odd = add_halves(second, fourth);
      const uint32_t across = subtract_halves(second, fourth);
      const uint32_t third = input(2);
      const uint32_t first = input(0);
      const uint32_t even = add_halves(first, third);
      const uint32_t along = subtract_halves(first, third);
      x[0] = add_halves(even, odd);
      x[2 * span] = subtract_halves(even, odd);
      x[(kInverse ? 3 : 1) * span] = subtract_times_i(along, across);
      x[(kInverse ? 1 : 3) * span] = add_times_i(along, across);
    }
  }
}

template <bool kInverse>
void run_any_pass(const Butterflies& pass) {
  if (!kSmallCode && pass.span == 1) return run_pass<kInverse, true>(pass);
  run_pass<kInverse, false>(pass);
}

}  // namespace

// Loading one sample further on is what shifts the history.
template <class T>
void filter(const Fir& job) {
  constexpr int32_t kPerWord = 4 / sizeof(T);
  if (job.taps % kPerWord != 0 || (kSame<T, int16_t> && job.zero_point != 0)) {
    return portable::filter<T>(job);
  }
  const Fir fir = job;
  const uint32_t minus_zero = in_both_halves(-fir.zero_point);
  uint8_t* history = fir.history;
  const uint8_t* weights = fir.weights;
  for (int32_t i = 0; i < fir.filters; ++i) {
    int32_t sum = fir.bias == nullptr ? 0 : load<int32_t>(fir.bias, i);
    const auto take = [&](uint32_t samples, uint32_t factors) __attribute__((always_inline)) {
      sum = add_products<T>(sum, samples, factors, minus_zero);
      store(history, 0, samples);
      history += 4;
      weights += 4;
    };
    const uint8_t* const last = history + fir.taps * kBytes<T> - 4;
    while (last - history >= 12) {
      const uint32_t samples[] = {load<uint32_t>(history + sizeof(T), 0),
                                  load<uint32_t>(history + sizeof(T), 1),
                                  load<uint32_t>(history + sizeof(T), 2)};
      TARN_UNROLL for (const uint32_t word : samples) take(word, load<uint32_t>(weights));
    }
    while (history != last) take(load<uint32_t>(history + sizeof(T)), load<uint32_t>(weights));
    const uint32_t newest = static_cast<uint32_t>(load<T>(fir.newest, i)) << (32 - 8 * sizeof(T));
    take(load<uint32_t>(history) >> 8 * sizeof(T) | newest, load<uint32_t>(weights));
    store(fir.sums, i, sum);
  }
}

template void filter<int8_t>(const Fir&);
template void filter<int16_t>(const Fir&);

void combine_fours(const Butterflies& pass) {
  pass.inverse ? run_any_pass<true>(pass) : run_any_pass<false>(pass);
}

}  // namespace tarn::arm_dsp
#endif  // TARN_HAS_ARM_DSP

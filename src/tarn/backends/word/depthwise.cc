#include "tarn/backends/word/depthwise.h"

#include "tarn/backends/word/depthwise_strips.h"
#include "tarn/backends/word/paired_panel.h"

namespace tarn::word {
namespace {

// The Dot of depthwise_strips.h. Half is the type of a strip's values.
template <class Half>
class PlainDot {
 public:
  static constexpr int32_t weight_index(int32_t slot, int32_t tap) { return 4 * tap + slot; }

  static void accumulate(const Strips& s, TileSums* sums) {
    const bool slides = kManyRegisters && !kSmallCode && s.pixels > 2 && s.taps == 3 * s.advance;
    if (slides && s.advance == 3) return for_each_slot<slide<3>>(s, sums);
    if (slides && s.advance == 2) return for_each_slot<slide<2>>(s, sums);
    if (kManyRegisters && !kSmallCode && s.taps == 9) return for_each_slot<nine_taps>(s, sums);
    multiply_strip(s, 0, sums);
    multiply_strip(s, 1, sums + 2);
  }

 private:
  static TARN_INLINE int32_t input(const uint32_t* strip, int32_t index, int32_t half) {
    return hide_width(
        load_aligned<Half>(reinterpret_cast<const uint8_t*>(strip), 2 * index + half));
  }

  template <auto kLoop>
  static TARN_INLINE void for_each_slot(const Strips& s, TileSums* sums) {
    TARN_UNROLL for (int32_t slot = 0; slot < 4; ++slot) {
      const auto* const strip = reinterpret_cast<const uint8_t*>(s.inputs[slot / 2]);
      kLoop(strip + slot % 2 * sizeof(Half), s.weights + slot, s, sums[slot]);
    }
  }

  // For a window of three slices of kWidth taps, at stride 1. The weights stay in registers, and
  // each slice is loaded once, for the three windows that have it.
  template <int32_t kWidth>
  static TARN_NOINLINE void slide(const uint8_t* in, const int16_t* stored, const Strips& s,
                                  int32_t* sums) {
    int32_t weights[3 * kWidth];
    TARN_UNROLL for (int32_t i = 0; i < 3 * kWidth; ++i) weights[i] = stored[weight_index(0, i)];
    int32_t x[kWidth];
    const auto next_slice = [&]() __attribute__((always_inline)) {
      TARN_UNROLL for (int32_t i = 0; i < kWidth; ++i) {
        x[i] = hide_width(load_aligned<Half>(in, 2 * i));
      }
      in += kWidth * sizeof(uint32_t);
    };
    const auto as_slice = [&](int32_t slice) __attribute__((always_inline)) {
      int32_t sum = 0;
      TARN_UNROLL for (int32_t i = 0; i < kWidth; ++i) sum += x[i] * weights[slice * kWidth + i];
      return sum;
    };
    next_slice();
    int32_t two_slices = as_slice(0);
    next_slice();
    two_slices += as_slice(1);
    int32_t one_slice = as_slice(0);
    for (const int32_t* const end = sums + s.pixels; sums != end; ++sums) {
      next_slice();
      *sums = two_slices + as_slice(2);
      two_slices = one_slice + as_slice(1);
      one_slice = as_slice(0);
    }
  }

  // For a 3x3 window at other strides. The weights stay in registers.
  static TARN_NOINLINE void nine_taps(const uint8_t* in, const int16_t* stored, const Strips& s,
                                      int32_t* sums) {
    int32_t weights[9];
    TARN_UNROLL for (int32_t i = 0; i < 9; ++i) weights[i] = stored[weight_index(0, i)];
    const int32_t stride = s.advance * kBytes<uint32_t>;
    for (const int32_t* const end = sums + s.pixels; sums != end; ++sums, in += stride) {
      int32_t sum = 0;
      TARN_UNROLL for (int32_t i = 0; i < 9; ++i) {
        sum += hide_width(load_aligned<Half>(in, 2 * i)) * weights[i];
      }
      *sums = sum;
    }
  }

  // For any window. Taps go three at a time, which wastes none of a 3x3 window, whole or cut.
  static TARN_NOINLINE void multiply_strip(const Strips& s, int32_t strip, TileSums* sums) {
    const uint32_t* window = s.inputs[strip];
    const int16_t* const first = s.weights + weight_index(2 * strip, 0);
    const int16_t* const end = first + weight_index(0, s.taps);
    for (int32_t pixel = 0; pixel < s.pixels; ++pixel, window += s.advance) {
      int32_t low = 0;
      int32_t high = 0;
      const uint32_t* in = window;
      const int16_t* weights = first;
      do {
        TARN_UNROLL for (int32_t i = 0; i < 3; ++i) {
          low += input(in, i, 0) * weights[weight_index(0, i)];
          high += input(in, i, 1) * weights[weight_index(1, i)];
          keep_in_register(low);
          keep_in_register(high);
        }
        in += 3;
        weights += weight_index(0, 3);
      } while (weights < end);
      sums[0][pixel] = low;
      sums[1][pixel] = high;
    }
  }
};

template <int32_t kLanes>
TARN_NOINLINE void convolve_float_lanes(const Depthwise& job, int32_t first) {
  const Depthwise d = job;  // A local copy, which stores through byte pointers can't alias.
  const int32_t input = (d.phase + first) / d.depth_multiplier;
  portable::for_each_pixel(d, [&](const uint8_t* in, uint8_t* out) {
    float sums[kLanes];
    TARN_UNROLL for (int32_t i = 0; i < kLanes; ++i) {
      sums[i] = d.channels.bias == nullptr ? 0 : load_aligned<float>(d.channels.bias, first + i);
    }
    for (const Tap* tap = d.taps; tap != d.taps + d.tap_count; ++tap) {
      TARN_UNROLL for (int32_t i = 0; i < kLanes; ++i) {
        sums[i] += load_aligned<float>(in + tap->input, input + i) *
                   load_aligned<float>(d.weights + tap->weight, first + i);
      }
    }
    TARN_UNROLL for (int32_t i = 0; i < kLanes; ++i) {
      store_aligned(out, first + i, portable::clamp_float(sums[i], d.channels.limits));
    }
  });
}

}  // namespace

template <class T>
void convolve(const Depthwise& d) {
  if constexpr (kSame<T, int8_t>) {
    convolve_by_strips<T, PlainDot<uint16_t>, PairedPanel>(d);
  } else {
    convolve_by_strips<T, PlainDot<int16_t>, void>(d);
  }
}
template void convolve<int8_t>(const Depthwise&);
template void convolve<int16_t>(const Depthwise&);

// The portable code adds in the same order, but on these cores it loads a float byte by byte.
void convolve_floats(const Depthwise& d) {
  uint32_t bits = input_address_bits(d) | AddressBits(d).out | address_bits(d.weights) |
                  address_bits(d.channels.bias);
  for (int32_t tap = 0; tap < d.tap_count; ++tap) bits |= d.taps[tap].weight;
  if (bits % sizeof(float) != 0) return portable::convolve<float>(d);
  int32_t lane = 0;
  for (; d.depth_multiplier == 1 && lane + 4 <= d.lanes; lane += 4)
    convolve_float_lanes<4>(d, lane);
  for (; lane < d.lanes; ++lane) convolve_float_lanes<1>(d, lane);
}

}  // namespace tarn::word

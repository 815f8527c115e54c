// A word of a plane holds two neighbours, so SMLAD takes two taps at once. With a stride of 1, odd
// outputs start in the middle of a word, and use a copy of the weights that is moved along by one.
#include "tarn/backends/arm_dsp/planes.h"

#include "tarn/backends/arm_dsp/detect.h"

#if TARN_HAS_ARM_DSP
#include "tarn/backends/arm_dsp/planes_3x3.h"
#include "tarn/backends/arm_dsp/sums.h"

namespace tarn::arm_dsp {
namespace {

using Half __attribute__((may_alias)) = int16_t;

// Two pixels of four int8 lanes become a word in each of four planes.
TARN_INLINE void spread_four_lanes(const Block& b, int32_t plane_step, uint32_t minus_zero) {
  const int32_t stride = b.in_pixel_step;
  const auto write = [=](uint32_t first, uint32_t second, uint8_t * out, auto type)
      __attribute__((always_inline)) {
    using T __attribute__((may_alias)) = decltype(type);
    const uint32_t low = low_halves(first, second);
    const uint32_t high = high_halves(first, second);
    uint8_t* const third = out + 2 * plane_step;
    *reinterpret_cast<T*>(out) = static_cast<T>(add_even_int8(minus_zero, low));
    *reinterpret_cast<T*>(out + plane_step) = static_cast<T>(add_odd_int8(minus_zero, low));
    *reinterpret_cast<T*>(third) = static_cast<T>(add_even_int8(minus_zero, high));
    *reinterpret_cast<T*>(third + plane_step) = static_cast<T>(add_odd_int8(minus_zero, high));
  };
  const int32_t lead = static_cast<int32_t>(reinterpret_cast<uintptr_t>(b.out) / 2 % 2);
  const int32_t rest = b.pixels - lead;
  for (int32_t row = 0; row < b.rows; ++row) {
    const uint8_t* in = b.in + row * b.in_row_step;
    uint8_t* out = b.out + row * b.out_row_step;
    if (lead != 0) {
      write(load<uint32_t>(in), 0, out, uint16_t{});
      in += stride;
      out += 2;
    }
    TARN_ROLLED for (const uint8_t* const end = out + 4 * (rest >> 1); out != end;
                     in += 2 * stride, out += 4) {
      write(load<uint32_t>(in), load<uint32_t>(in + stride), out, uint32_t{});
    }
    if (rest % 2 != 0) write(load<uint32_t>(in), 0, out, uint16_t{});
  }
}

// The weights of some words of one line of the window. `advance` leads to the next piece's inputs.
template <int32_t kWords, int32_t kStride>
struct Piece {
  static constexpr int32_t kWeightWords = kStride == 1 ? 2 * kWords : kWords;
  // With a stride of 1, the even outputs' and the odd ones' alternate.
  uint32_t weights[kWeightWords];
  int32_t advance;
};

// Loads that follow each other are pipelined, which compilers don't arrange.
#define TARN_LOAD(to, from, index) "ldr %" #to ", [%[" #from "], #4 * " #index "]\n"

// Adds a piece to the sums of four outputs.
template <int32_t kWords, int32_t kStride>
TARN_INLINE void add_piece(const uint8_t* in, const Piece<kWords, kStride>* piece,
                           int32_t (&sums)[4]) {
  uint32_t x[3];
  uint32_t w[2];
  const auto add = [&](int32_t output, int32_t input, int32_t weight)
      __attribute__((always_inline)) {
    sums[output] = add_both_products(sums[output], x[input], w[weight]);
  };
  // clang-format off
  __asm__(TARN_LOAD(0, in, 0) TARN_LOAD(1, in, 1) TARN_LOAD(2, in, 2) TARN_LOAD(3, w, 0) TARN_LOAD(4, w, 1)
          : "=&r"(x[0]), "=&r"(x[1]), "=&r"(x[2]), "=&r"(w[0]), "=&r"(w[1])
          : [in] "r"(in), [w] "r"(piece) : "memory");
  if constexpr (kStride == 2) {
    static_assert(kWords == 2);
    add(0, 0, 0), add(0, 1, 1), add(1, 1, 0), add(1, 2, 1), add(2, 2, 0);
    __asm__(TARN_LOAD(0, in, 3) TARN_LOAD(1, in, 4) : "=&r"(x[0]), "=&r"(x[1]) : [in] "r"(in) : "memory");
    add(2, 0, 1), add(3, 0, 0), add(3, 1, 1);
  } else {
    add(0, 0, 0), add(1, 0, 1), add(2, 1, 0), add(3, 1, 1);
    __asm__(TARN_LOAD(0, w, 2) TARN_LOAD(1, w, 3) : "=&r"(w[0]), "=&r"(w[1]) : [w] "r"(piece) : "memory");
    add(0, 1, 0), add(1, 1, 1), add(2, 2, 0), add(3, 2, 1);
    if constexpr (kWords == 3) {
      __asm__(TARN_LOAD(0, in, 3) TARN_LOAD(1, w, 4) TARN_LOAD(2, w, 5)
              : "=&r"(x[0]), "=&r"(w[0]), "=&r"(w[1]) : [in] "r"(in), [w] "r"(piece) : "memory");
      add(0, 2, 0), add(1, 2, 1), add(2, 0, 0), add(3, 0, 1);
    }
  }
  // clang-format on
}

// How many words of a line the window covers.
constexpr int32_t words_of(const Planes::Axis& along) {
  return along.stride == 1 ? along.taps / 2 + 1 : (along.taps + 1) / 2;
}

constexpr int32_t kMaxWords = Planes::kMaxTapsInLine / 2 + 1;

template <class T>
TARN_INLINE T finish(const Shrink& shrink, int32_t addend, int32_t sum) {
  const int32_t twice = kSame<T, int8_t> ? shrink.twice(sum) : shrink.twice_unrounded(sum);
  return static_cast<T>(saturated_half<T>(twice, addend));
}

// One lane. `add_up(inputs, sums)` adds the whole window.
template <class T, int32_t kStride, class AddUp>
TARN_INLINE void for_each_four(const Planes& job, int32_t lane, AddUp add_up) {
  const int32_t bias = portable::bias_of<int32_t>(job.channels, lane);
  const Shrink shrink(job.channels.multiplier(lane));
  const int32_t addend = 2 * job.channels.zero_point + 1;
  const int32_t stride = job.along.out_step;
  const uint8_t* line = job.planes + (job.phase + lane) / job.depth_multiplier * job.plane_step;
  uint8_t* line_out = job.out + lane * kBytes<T>;
  for (int32_t lines = job.across.outputs; lines != 0; --lines) {
    const uint8_t* in = line;
    uint8_t* out = line_out;
    for (int32_t left = job.along.outputs;; left -= 4, in += 8 * kStride) {
      int32_t sums[4] = {bias, bias, bias, bias};
      add_up(in, sums);
      store(out, 0, finish<T>(shrink, addend, sums[0]));
      if (left < 4) {
        if (left > 1) store(out + stride, 0, finish<T>(shrink, addend, sums[1]));
        if (left > 2) store(out + 2 * stride, 0, finish<T>(shrink, addend, sums[2]));
        break;
      }
      TARN_UNROLL for (int32_t i = 1; i < 4; ++i)
          store(out + i * stride, 0, finish<T>(shrink, addend, sums[i]));
      out += 4 * stride;
      if (left == 4) break;
    }
    line += job.across.stride * job.line_step;
    line_out += job.across.out_step;
  }
}

template <class T, int32_t kWords, int32_t kStride>
TARN_NOINLINE void convolve_any(const Planes& job, int32_t lane) {
  Piece<kWords, kStride> pieces[Planes::kMaxTapLines * divide_up(kMaxWords, kWords)];
  Piece<kWords, kStride>* end = pieces;
  const int32_t words = words_of(job.along);
  for (int32_t line = 0; line < job.across.taps; ++line) {
    // The taps come after one zero, and before as many as the pieces have room for.
    int16_t taps[Planes::kMaxTapsInLine + 5] = {};
    const uint8_t* const from = job.weights + line * job.across.weight_step + lane;
    for (int32_t i = 0; i < job.along.taps; ++i)
      taps[i + 1] = load<int8_t>(from + i * job.along.weight_step);
    for (int32_t word = 0; word < words; word += kWords, ++end) {
      TARN_UNROLL for (int32_t i = 0; i < Piece<kWords, kStride>::kWeightWords; ++i) {
        const int32_t first = 2 * word + (kStride == 1 ? i ^ 1 : 2 * i + 1);
        end->weights[i] = low_halves(taps[first], taps[first + 1]);
      }
      end->advance = word + kWords < words ? 4 * kWords : job.line_step - 4 * word;
    }
  }
  for_each_four<T, kStride>(
      job, lane, [&](const uint8_t* in, int32_t(&sums)[4]) __attribute__((always_inline)) {
        const auto* piece = pieces;
        do {
          add_piece(in, piece, sums);
          in += piece->advance;
        } while (++piece != end);
      });
}

template <class T>
auto* loop_for(const Planes& job) {
  if (job.along.stride == 2) return convolve_any<T, 2, 2>;
  const int32_t words = words_of(job.along);
  return kSame<T, int8_t> && (words == 3 || words == 5 || words == 6) ? convolve_any<int8_t, 3, 1>
                                                                      : convolve_any<T, 2, 1>;
}

}  // namespace

template <class T>
void spread(const Block& block, const Planes& job) {
  const Block b = block;
  const int32_t plane_step = job.plane_step;
  const int32_t zero_point = job.channels.input_zero_point;
  if (kSame<T, int8_t> && b.lanes == 4)
    return spread_four_lanes(b, plane_step, in_both_halves(-zero_point));
  const int32_t stride = b.in_pixel_step;
  for (int32_t lane = 0; lane < b.lanes; ++lane) {
    for (int32_t row = 0; row < b.rows; ++row) {
      const uint8_t* in = b.in + row * b.in_row_step + lane * kBytes<T>;
      auto* out = reinterpret_cast<Half*>(b.out + row * b.out_row_step + lane * plane_step);
      TARN_ROLLED for (const Half* const end = out + (b.pixels & -2); out != end;
                       in += 2 * stride, out += 2) {
        const T two[] = {load<T>(in), load<T>(in + stride)};
        TARN_UNROLL for (int32_t i = 0; i < 2; ++i) {
          out[i] = static_cast<int16_t>(two[i] - zero_point);
        }
      }
      if (b.pixels % 2 != 0) *out = static_cast<int16_t>(load<T>(in) - zero_point);
    }
  }
}

template <class T>
void convolve_planes(const Planes& job) {
  if (kSame<T, int8_t> && job.along.taps == 3 && job.across.taps == 3) {
    convolve_planes_3x3(job);
  } else {
    for (int32_t lane = 0; lane < job.lanes; ++lane) loop_for<T>(job)(job, lane);
  }
  if (is_whole_range<T>(job.channels.limits)) return;
  clamp_outputs<T>({nullptr, job.out, job.across.outputs, job.along.outputs, job.lanes, 0, 0,
                    job.across.out_step, job.along.out_step},
                   job.channels.limits);
}

template void spread<int8_t>(const Block&, const Planes&);
template void spread<int16_t>(const Block&, const Planes&);
template void convolve_planes<int8_t>(const Planes&);
template void convolve_planes<int16_t>(const Planes&);

}  // namespace tarn::arm_dsp
#endif  // TARN_HAS_ARM_DSP

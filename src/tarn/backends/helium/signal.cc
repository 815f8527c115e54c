#include "tarn/backends/helium/signal.h"

#if TARN_HAS_HELIUM
#include "tarn/backends/helium/vectors.h"
#include "tarn/backends/portable/signal.h"

namespace tarn::helium {
namespace {

// Moves `count` >= 1 samples down by one, and adds their products with the weights to `sum`. The
// loop predicates its own tail, which GCC can't be brought to do.
template <class T>
TARN_INLINE int32_t shift_and_sum(int32_t sum, uint8_t* history, const uint8_t* weights,
                                  int32_t count, int32_t zero_point) {
  int16x8_t x;
  int16x8_t w;
  // clang-format off
#define TARN_FILTER_LOOP(body)                                                       \
  __asm__ volatile("dlstp.16 lr, %[count]\n 1:\n" body "vmlava.s16 %[sum], %q[x], %q[w]\n letp lr, 1b\n" \
      : [sum] "+Te"(sum), [h] "+l"(history), [weights] "+l"(weights), [x] "=&w"(x), [w] "=&w"(w) \
      : [count] "r"(count), [zero] "r"(zero_point) : "lr", "memory")
  if constexpr (kSame<T, int8_t>) {
    TARN_FILTER_LOOP("vldrb.s16 %q[x], [%[h], #1]\n vstrb.16 %q[x], [%[h]], #8\n"
                     "vsub.i16 %q[x], %q[x], %[zero]\n vldrb.s16 %q[w], [%[weights]], #8\n");
  } else {
    TARN_FILTER_LOOP("vldrb.u8 %q[x], [%[h], #2]\n vstrb.8 %q[x], [%[h]], #16\n"
                     "vldrb.u8 %q[w], [%[weights]], #16\n");
  }
  // clang-format on
  return sum;
}

// Each two lanes are a complex number.
TARN_INLINE int16x8_t turned(int16x8_t x, int16x8_t twiddles) {
  return vqrdmladhxq_s16(vqrdmlsdhq_s16(x, x, twiddles), x, twiddles);
}

// The logistic table at distance / 2^kBits, with kBits more bits.
template <int32_t kBits>
TARN_INLINE int32x4_t interpolate(int32x4_t distance) {
  const auto index = vreinterpretq_u32_s32(vshrq_n_s32(distance, kBits));
  const auto point = [&](int32_t next) {
    return vreinterpretq_s32_u32(
        vldrhq_gather_shifted_offset_u32(kLogisticTable.points + next, index));
  };
  const int32x4_t low = point(0);
  const int32x4_t part = vandq_s32(distance, vdupq_n_s32((1 << kBits) - 1));
  return vaddq_s32(vshlq_n_s32(low, kBits), vmulq_s32(part, vsubq_s32(point(1), low)));
}

// As logistic_q15, for a gate, which never reaches the table's end.
TARN_INLINE int32x4_t logistic(int32x4_t x) {
  const int32x4_t upper = vrshrq_n_s32(interpolate<9>(vabsq_s32(x)), 10);
  return vsubq_m_s32(upper, vdupq_n_s32(1 << 15), upper, vcmpltq_n_s32(x, 0));
}

// As tanh_q15. Just before the table's end, the result is the same as past it.
TARN_INLINE int32x4_t tanh(int32x4_t x) {
  const auto distance = vminaq_s32(vdupq_n_u32((255 << 8) - 1), x);
  const int32x4_t upper = interpolate<8>(vreinterpretq_s32_u32(distance));
  const int32x4_t magnitude = vrshrq_n_s32(vsubq_n_s32(upper, 1 << 23), 8);
  return vnegq_m_s32(magnitude, magnitude, vcmpltq_n_s32(x, 0));
}

template <class T>
TARN_INLINE int32x4_t held_to(int32x4_t x) {
  const int16x8_t narrow = vqmovnbq_s32(vreinterpretq_s16_s32(x), x);
  if (kSame<T, int16_t>) return vmovlbq_s16(narrow);
  return vmovlbq_s16(vmovlbq_s8(vqmovnbq_s16(vreinterpretq_s8_s16(narrow), narrow)));
}

}  // namespace

template <class T>
void filter(const Fir& job) {
  if (kSame<T, int16_t> && job.zero_point != 0) return portable::filter<T>(job);
  Fir fir = job;
  const int32_t row_bytes = fir.taps * kBytes<T>;
  // A new sample waits just past its history, where the next filter's oldest is no longer needed.
  // The last filter has no such place.
  const int32_t last = fir.filters - 1;
  TARN_ROLLED for (int32_t i = 0; i < last; ++i) {
    store(fir.history + row_bytes, 0, load<T>(fir.newest, i));
    store(fir.sums, i, shift_and_sum<T>(0, fir.history, fir.weights, fir.taps, fir.zero_point));
    fir.history += row_bytes;
    fir.weights += row_bytes;
  }
  const T newest = load<T>(fir.newest, last);
  int32_t sum = (newest - fir.zero_point) * load<T>(fir.weights, fir.taps - 1);
  if (fir.taps > 1)
    sum = shift_and_sum<T>(sum, fir.history, fir.weights, fir.taps - 1, fir.zero_point);
  store(fir.history, fir.taps - 1, newest);
  store(fir.sums, last, sum);
  if (fir.bias == nullptr) return;
  using V = Vector<int32_t>;
  for_each_vector<int32_t>(fir.filters, [&](int32_t i, auto lanes) {
    uint8_t* const sums = fir.sums + 4 * i;
    V::store(sums, V::add(V::load(sums, lanes), V::load(fir.bias + 4 * i, lanes)), lanes);
  });
}

template void filter<int8_t>(const Fir&);
template void filter<int16_t>(const Fir&);

void combine_fours(const Butterflies& pass) {
  using V = Vector<int16_t>;
  const int32_t stride = 4 * pass.span;
  const int32_t behind = pass.inverse ? 3 * stride : stride;
  const uint8_t* const twiddles = pass.twiddles;
  uint8_t* data = pass.data;
  for (int32_t left = pass.groups; left != 0; --left, data += 4 * stride) {
    for_each_vector<int32_t>(stride / 4, [&](int32_t i, auto lanes) {
      uint8_t* const x = data + 4 * i;
      const auto input = [&](int32_t k) {
        const int16x8_t part = vqrdmulhq_n_s16(V::load(x + k * stride, lanes), INT16_MAX / 4);
        return k == 0 ? part : turned(part, V::load(twiddles + 4 * i + (k - 1) * stride, lanes));
      };
      const int16x8_t second = input(1);
      const int16x8_t fourth = input(3);
      const int16x8_t odd = vaddq_s16(second, fourth);
      const int16x8_t across = vsubq_s16(second, fourth);
      const int16x8_t third = input(2);
      const int16x8_t first = input(0);
      const int16x8_t even = vaddq_s16(first, third);
      const int16x8_t along = vsubq_s16(first, third);
      V::store(x, vaddq_s16(even, odd), lanes);
      V::store(x + 2 * stride, vsubq_s16(even, odd), lanes);
      V::store(x + behind, vcaddq_rot270_s16(along, across), lanes);
      V::store(x + 4 * stride - behind, vcaddq_rot90_s16(along, across), lanes);
    });
  }
}

template <class T>
void update_cells(const LstmCells& job) {
  const CellParams p = job.params;
  if (p.to_cell.shift >= 0 || p.to_hidden.shift >= 0) return portable::update_cells<T>(job);
  const int32_t factor = 3 << max<int32_t>(p.tanh_shift, 0);
  const int32_t right_shift = min<int32_t>(p.tanh_shift, 0);
  const LstmCells at = job;
  for_each_vector<int32_t>(p.units, [&](int32_t unit, auto lanes) {
    const auto read = [&](const int16_t* row) {
      return load_as<int16_t, int32_t>(reinterpret_cast<const uint8_t*>(row + unit), lanes);
    };
    const auto gate = [&](Gate which) {
      const int32_t row = which * p.units;
      return vmulq_n_s32(
          held_to<int16_t>(vaddq_s32(read(at.from_input + row), read(at.from_hidden + row))), 3);
    };
    const auto product = [](Multiplier m, int32x4_t a, int32x4_t b) {
      return Rescale::of(m).shrink(vmulq_s32(a, b));
    };
    const int32x4_t added = product(p.to_cell, logistic(gate(kInputGate)), tanh(gate(kCellGate)));
    const int32x4_t kept = product(kByGate, logistic(gate(kForgetGate)), read(at.cells));
    const int32x4_t cell = ToQuantized(
        0, {-p.clip, min<int32_t>(p.clip, INT16_MAX)})(vaddq_s32(kept, held_to<int16_t>(added)));
    store_as<int16_t>(reinterpret_cast<uint8_t*>(at.cells + unit), cell, lanes);
    const int32x4_t squashed = tanh(vrshlq_n_s32(vmulq_n_s32(cell, factor), right_shift));
    const int32x4_t hidden = product(p.to_hidden, squashed, logistic(gate(kOutputGate)));
    store_as<T>(at.hidden + unit * kBytes<T>, held_to<T>(vaddq_n_s32(hidden, p.zero_point)), lanes);
  });
}

template void update_cells<int8_t>(const LstmCells&);
template void update_cells<int16_t>(const LstmCells&);

}  // namespace tarn::helium
#endif  // TARN_HAS_HELIUM

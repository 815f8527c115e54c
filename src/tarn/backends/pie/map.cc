#include "tarn/backends/pie/map.h"

#if TARN_HAS_PIE

#include "tarn/backends/pie/reduce_units.h"
#include "tarn/backends/pie/weighted_pair.h"
#include "tarn/backends/word/map.h"

namespace tarn::pie {
namespace {

// With fewer, most of each vector would be wasted.
constexpr int32_t kMinLanes = 8;

// Loads up to 16 elements at a time, as int16 in q0 and q1, and calls write(in, out, count). For
// int8, q7 must be 0.
template <class From, class Write>
TARN_INLINE void for_each_vector(const Block& block, Write write) {
  const int32_t lanes = block.lanes;
  portable::for_each_pixel(block, [&](const uint8_t* in, uint8_t* out) {
    for (int32_t left = lanes; left != 0;) {
      const int32_t count = min(left, kVectorBytes);
      const int32_t bytes = count * kBytes<From>;
      load_unaligned<0, 1>(in, min(bytes, kVectorBytes));
      if (sizeof(From) == 1) widen<int8_t, 0, 1, 7>();
      if (bytes > kVectorBytes) load_unaligned<1, 2>(in + kVectorBytes, bytes - kVectorBytes);
      write(in, out, count);
      in += bytes;
      out += count;
      left -= count;
    }
  });
}

template <class From>
TARN_NOINLINE void requantize_vectors(const Block& block, const MapParams& p,
                                      const WeightedPair& pair) {
  const auto negated_offset = static_cast<int16_t>(-p.offset);
  asm volatile("ee.zero.q q7");
  for_each_vector<From>(block, [&](const uint8_t* in, uint8_t* out, int32_t count) {
    broadcast<2>(negated_offset);
    asm volatile("mv.qr q3, q2");
    pair.write(out, count, [&](int32_t lane) {
      const int32_t x =
          rescale(load<From>(in, lane) + negated_offset, within_32_bits(p.multiplier));
      return portable::to_quantized<int8_t>(x, p.zero_point, p.limits);
    });
  });
}

}  // namespace

void divide(const Block& block, const MapParams& p) {
  if (block.lanes < kMinLanes || p.count < 2 || !LaneDivider(p.count).is_exact()) {
    return word::divide<int16_t, int8_t>(block, p);
  }
  const LaneDivider divider(p.count);
  const VectorBuffer<1> spare;
  divider.load();
  const auto divide_vector = [divider] {
    divider.divide<0>();
    divider.divide<1>();
    asm volatile("ee.vunzip.8 q0, q1");
  };
  const int32_t lanes = block.lanes;
  if (!kSmallCode && lanes % kVectorBytes == 0 &&
      word::AddressBits(block).are_aligned(kVectorBytes, kVectorBytes)) {
    portable::for_each_pixel(block, [&](const uint8_t* in, uint8_t* out) {
      for (const uint8_t* const end = out + lanes; out != end;
           out += kVectorBytes, in += 2 * kVectorBytes) {
        load_aligned<0>(in);
        load_aligned<1>(in + kVectorBytes);
        divide_vector();
        store_aligned<0>(out);
      }
    });
  } else {
    for_each_vector<int16_t>(block, [&](const uint8_t* /*in*/, uint8_t* out, int32_t count) {
      divide_vector();
      store_bytes<0>(out, count, spare.data());
    });
  }
  word::clamp_outputs<int8_t>(block, p.limits);
}

template <class From>
void requantize(const Block& block, const MapParams& p) {
  const Multiplier m = within_32_bits(p.multiplier);
  int32_t weight;
  if (block.lanes < kMinLanes || p.offset > INT16_MAX || p.offset < -INT16_MAX || m.value < 0 ||
      !WeightedPair::to_weight(m.value, m.shift - 31, &weight)) {
    return word::requantize<From, int8_t>(block, p);
  }
  requantize_vectors<From>(block, p, {weight, weight, m.shift, p.zero_point, p.limits});
}
template void requantize<int8_t>(const Block&, const MapParams&);
template void requantize<int16_t>(const Block&, const MapParams&);

}  // namespace tarn::pie

#endif  // TARN_HAS_PIE

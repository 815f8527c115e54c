// The maps that requantise elements, and turn the accumulators of pools and reductions into
// results.
#pragma once

#include "tarn/backends/portable/map.h"
#include "tarn/backends/word/aligned.h"
#include "tarn/backends/word/dividers.h"
#include "tarn/backends/word/quantizer.h"
#include "tarn/backends/word/rescale.h"

namespace tarn::word {

template <class From, class To, int32_t kUnroll, class Function>
TARN_NOINLINE void map_run(const uint8_t* in, uint8_t* out, int32_t lanes,
                           const Function& function) {
  const Function f = function;  // A local copy, which stores through byte pointers can't alias.
  const auto map_one = [&](int32_t lane) {
    store_aligned(out, lane, static_cast<To>(f(load_aligned<From>(in, lane))));
  };
  for (const uint8_t* end = in + (lanes & -kUnroll) * kBytes<From>; in != end;
       in += kUnroll * kBytes<From>, out += kUnroll * kBytes<To>) {
#pragma GCC unroll 4
    for (int32_t lane = 0; lane < kUnroll; ++lane) map_one(lane);
  }
  for (int32_t lane = 0; lane < (lanes & (kUnroll - 1)); ++lane) map_one(lane);
}

template <class From, class To, int32_t kUnroll, class Function>
void map_block(const Block& block, const Function& function) {
  portable::for_each_pixel(block, [&](const uint8_t* in, uint8_t* out) {
    map_run<From, To, kUnroll>(in, out, block.lanes, function);
  });
}

// Few pools have a fused activation, so clamping is a separate pass that is usually skipped.
template <class T>
void clamp_outputs(const Block& block, ClampRange clamp_range) {
  if (clamp_range.low <= lowest<T>() && clamp_range.high >= highest<T>()) return;
  portable::for_each_pixel(block, [&](const uint8_t* /*in*/, uint8_t* out) {
    map_run<T, T, 1>(out, out, block.lanes, [clamp_range](int32_t x) {
      return clamp(x, clamp_range.low, clamp_range.high);
    });
  });
}

template <class From, class To>
void divide(const Block& block, const MapParams& p) {
  if (!CorrectingDivider::takes(p.count) ||
      !AddressBits(block).are_aligned(sizeof(From), sizeof(To))) {
    return portable::map<MapOp::kDivide, From, To>(block, p);
  }
  // Bytes have 32-bit accumulators only in large windows, where the division takes little of the
  // time.
  constexpr bool kWorthUnrolling = !kSmallCode && sizeof(From) == 2 * sizeof(To);
  if (kWorthUnrolling && ShiftDivider::takes(p.count)) {
    map_block<From, To, 4>(block, ShiftDivider(p.count));
  } else if (kWorthUnrolling && MultiplyingDivider<To>::takes(p.count)) {
    map_block<From, To, 4>(block, MultiplyingDivider<To>(p.count));
  } else {
    map_block<From, To, 1>(block, CorrectingDivider(p.count));
  }
  clamp_outputs<To>(block, p.limits);
}

template <class From, class To>
void requantize(const Block& block, const MapParams& p) {
  constexpr int32_t kMaxLeftShift = 12;  // For elements, which leave that much room.
  const Multiplier m = within_32_bits(p.multiplier);
  // Means and sums nearly always scale down. Scaling them up can overflow, which the portable code
  // handles.
  const bool grows = kSame<From, To> && m.shift >= 0 && m.shift <= kMaxLeftShift && m.value >= 0;
  if (!(grows || Shrink::takes(m)) || !AddressBits(block).are_aligned(sizeof(From), sizeof(To))) {
    return portable::map<MapOp::kRequantize, From, To>(block, p);
  }
  const auto map_with = [&](auto scale) {
    map_block<From, To, 1>(block, [scale, offset = static_cast<int32_t>(p.offset),
                                   zero_point = p.zero_point, limits = p.limits](int32_t x) {
      return clamp(scale(wrapping_subtract(x, offset)) + zero_point, limits.low, limits.high);
    });
  };
  if (grows) {
    map_with([m](int32_t x) {
      return multiply_high_by_positive(wrapping_shift_left(x, m.shift), m.value);
    });
  } else if (!kSmallCode && sizeof(From) <= 2 && QuickShrink::takes(m)) {
    map_with(QuickShrink::of(m));
  } else {
    map_with(Shrink(m));
  }
}

template <class To>
void quantize(const Block& block, const MapParams& p) {
  if (kSmallCode || !Quantizer::takes(p.factor) ||
      !AddressBits(block).are_aligned(sizeof(float), 1)) {
    return portable::map<MapOp::kQuantize, float, To>(block, p);
  }
  map_block<int32_t, To, 1>(block, Quantizer(p));
}

template <class From, class To>
using Divide = Entry<MapLoop, MapOp::kDivide, From, To, &divide<From, To>>;

template <class From, class To>
using Requantize = Entry<MapLoop, MapOp::kRequantize, From, To, &requantize<From, To>>;

template <class To>
using Quantize = Entry<MapLoop, MapOp::kQuantize, float, To, &quantize<To>>;

template <template <class, class> class... Map, class Key>
constexpr Offer<MapLoop> select_map_for(Key key) {
  return select_from<MapLoop, Map<int16_t, int8_t>..., Map<int16_t, uint8_t>...,
                     Map<int32_t, int8_t>..., Map<int32_t, uint8_t>..., Map<int32_t, int16_t>...,
                     Requantize<int8_t, int8_t>, Requantize<int16_t, int16_t>, Quantize<int8_t>,
                     Quantize<uint8_t>>(key);
}

template <Subset kSubset = Subset::kAll>
constexpr Offer<MapLoop> select_map(const MapKind& kind) {
  return select_map_for<Divide, Requantize>(key_of<kSubset>(kind.op, kind.from, kind.to));
}

}  // namespace tarn::word

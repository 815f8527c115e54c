// The loops around a reduction on an in-order core, which arm_dsp, helium, pie and arc share. The
// back end supplies a Unit, which holds the accumulators of a few lanes in registers.
//
// A Unit has Element, Accumulator, kLanes and State, and
//   State identity() const;
//   State first(const uint8_t* in) const;              The state after one tap.
//   void take(State&, const uint8_t* in) const;        Accumulates another.
//   void write(State, uint8_t* out, bool merge) const;
#pragma once

#include "tarn/backends/linked.h"

namespace tarn {

constexpr bool kUnrollsTaps = !kSmallCode && !kOptimizesSize;

// kCount units side by side, to share the cost of the loops over taps.
template <class Unit, int32_t kCount>
struct SideBySide {
  using Element = typename Unit::Element;
  using Accumulator = typename Unit::Accumulator;
  static constexpr int32_t kLanes = kCount * Unit::kLanes;
  struct State {
    typename Unit::State each[kCount];
  };

  Unit unit;

  TARN_INLINE State identity() const {
    State state;
    TARN_UNROLL for (int32_t i = 0; i < kCount; ++i) state.each[i] = unit.identity();
    return state;
  }
  TARN_INLINE State first(const uint8_t* in) const {
    State state;
    TARN_UNROLL for (int32_t i = 0; i < kCount; ++i) {
      state.each[i] = unit.first(in + i * Unit::kLanes * kBytes<Element>);
    }
    return state;
  }
  TARN_INLINE void take(State& state, const uint8_t* in) const {
    TARN_UNROLL for (int32_t i = 0; i < kCount; ++i) {
      unit.take(state.each[i], in + i * Unit::kLanes * kBytes<Element>);
    }
  }
  TARN_INLINE void write(const State& state, uint8_t* out, bool merge) const {
    TARN_UNROLL for (int32_t i = 0; i < kCount; ++i) {
      unit.write(state.each[i], out + i * Unit::kLanes * kBytes<Accumulator>, merge);
    }
  }
};

template <class Unit>
inline constexpr bool kIsSideBySide = false;
template <class Unit, int32_t kCount>
inline constexpr bool kIsSideBySide<SideBySide<Unit, kCount>> = true;

// Accumulates a line of taps. Only SideBySide units are unrolled, since they do most of the work.
template <class Unit>
TARN_INLINE void take_line(const Unit& unit, typename Unit::State& state, const uint8_t* tap,
                           uint32_t count, int32_t stride) {
  if constexpr (!kSmallCode && kIsSideBySide<Unit>) {
    constexpr int32_t kAtOnce = kOptimizesSize ? 2 : 4;
    if (!kOptimizesSize || count >= kAtOnce) {
      TARN_ROLLED for (uint32_t left = count / kAtOnce; left != 0; --left) {
        TARN_UNROLL for (int32_t i = 0; i < kAtOnce; ++i, tap += stride) unit.take(state, tap);
      }
    }
    count %= kAtOnce;
  }
  // At -Os, GCC tests at a loop's end only if it knows that there is a first turn.
  if (kOptimizesSize && count == 0) return;
  TARN_ROLLED for (; count != 0; --count, tap += stride) unit.take(state, tap);
}

// One level of a loop nest: its count, and its strides in the input and the output.
struct Level {
  int32_t count;
  int32_t in_stride;
  int32_t out_stride;
};

// The order of a job's loops, and its taps as rows of lines. The innermost loop is over a line of
// units.
struct LoopNest {
  Level inner;
  Level middle;
  Level outer;
  int32_t tap_rows;
  int32_t tap_columns;
  int32_t tap_stride;
  int32_t tap_row_stride;
  bool merge;

  // One line of taps is read as rows of `wrap`.
  TARN_INLINE LoopNest(const Fold& f, Level units, int32_t wrap) {
    Level pixels{f.pixels, f.in_pixel_step, f.out_pixel_step};
    Level rows{f.rows, f.in_row_step, f.out_row_step};
    // Without a cache any order will do, so the longest level goes innermost.
    if (pixels.count > units.count) swap(pixels, units);
    if (rows.count > pixels.count) swap(rows, pixels);
    if (pixels.count > units.count) swap(pixels, units);
    inner = units;
    middle = pixels;
    outer = rows;

    const bool one_column = f.tap_columns == 1;
    tap_rows = one_column ? 1 : f.tap_rows;
    tap_columns = one_column ? f.tap_rows : f.tap_columns;
    tap_stride = one_column ? f.tap_row_step : f.tap_column_step;
    tap_row_stride = tap_rows == 1 ? wrap * tap_stride : f.tap_row_step;
    merge = f.merge;
  }

  // Calls visit(in, out) for each line.
  template <class Visit>
  TARN_INLINE void for_each_line(const uint8_t* first_in, uint8_t* first_out, Visit visit) const {
    for (int32_t i = 0; i < outer.count; ++i) {
      const uint8_t* in = first_in + i * outer.in_stride;
      uint8_t* out = first_out + i * outer.out_stride;
      int32_t lines = middle.count;
      do {
        visit(in, out);
        in += middle.in_stride;
        out += middle.out_stride;
      } while (--lines != 0);
    }
  }
};

// If kRows is 0, the window may have any size and the job may merge. Otherwise its kRows x kColumns
// taps are unrolled.
template <int32_t kRows, int32_t kColumns, class Unit>
TARN_INLINE void reduce_line(const LoopNest& nest, const Unit& unit, const uint8_t* from,
                             uint8_t* to) {
  const int32_t tap_stride = nest.tap_stride;
  if (nest.inner.count == 0) __builtin_unreachable();
  TARN_ROLLED for (int32_t left = nest.inner.count; left != 0; --left) {
    typename Unit::State state;
    if constexpr (kRows == 0) {
      state = unit.identity();
      const uint8_t* tap_row = from;
      for (int32_t y = nest.tap_rows; y != 0; --y, tap_row += nest.tap_row_stride) {
        take_line(unit, state, tap_row, nest.tap_columns, tap_stride);
      }
    } else {
      state = unit.first(from);
      TARN_UNROLL for (int32_t t = 1; t < kRows * kColumns; ++t) {
        unit.take(state, from + t / kColumns * nest.tap_row_stride + t % kColumns * tap_stride);
      }
    }
    unit.write(state, to, kRows == 0 && nest.merge);
    from += nest.inner.in_stride;
    to += nest.inner.out_stride;
  }
}

// At -Os every unit shares the outer loops, and has only this. That is less code, and faster too:
// there GCC takes no heed of which loop is innermost when it runs out of registers. The smallest
// builds have too few units to share anything.
struct LineCode {
  void (*reduce)(const LoopNest&, const void* unit, const uint8_t* in, uint8_t* out);
  uint8_t lanes;
  uint8_t in_bytes;
  uint8_t out_bytes;
  uint8_t columns;  // Of unrolled taps.
};

template <int32_t kRows, int32_t kColumns, class Unit>
void reduce_one_line(const LoopNest& nest, const void* unit, const uint8_t* in, uint8_t* out) {
  const Unit in_registers = *static_cast<const Unit*>(unit);
  reduce_line<kRows, kColumns>(nest, in_registers, in, out);
}

inline TARN_NOINLINE void reduce_lines(const Fold& f, const void* unit, int32_t first,
                                       int32_t count, const LineCode& code) {
  LoopNest nest(f, {count, code.lanes * code.in_bytes, code.lanes * code.out_bytes}, code.columns);
  // The rows of a global pool's window follow each other.
  if (code.columns == 0 && nest.tap_row_stride == nest.tap_columns * nest.tap_stride) {
    nest.tap_columns *= nest.tap_rows;
    nest.tap_rows = 1;
  }
  nest.for_each_line(f.in + first * code.in_bytes, f.out + first * code.out_bytes,
                     [&](const uint8_t* in, uint8_t* out) { code.reduce(nest, unit, in, out); });
}

// Reduces `count` units of each pixel, from lane `first` on. A window that is one line of 4, 6 or 9
// taps is read as several rows, so that it shares the code of a 2D window.
template <int32_t kRows, int32_t kColumns, class Unit>
TARN_NOINLINE void reduce_units(const Fold& f, const Unit unit, int32_t first, int32_t count) {
  constexpr int32_t kIn = kBytes<typename Unit::Element>;
  constexpr int32_t kOut = kBytes<typename Unit::Accumulator>;
  if constexpr (kOptimizesSize && !kOnlyDirectPools) {
    static constexpr LineCode kCode{reduce_one_line<kRows, kColumns, Unit>, Unit::kLanes, kIn, kOut,
                                    kColumns};
    reduce_lines(f, &unit, first, count, kCode);
  } else {
    const LoopNest nest(f, {count, Unit::kLanes * kIn, Unit::kLanes * kOut}, kColumns);
    nest.for_each_line(
        f.in + first * kIn,
        f.out + first * kOut, [&](const uint8_t* in, uint8_t* out) __attribute__((always_inline)) {
          reduce_line<kRows, kColumns>(nest, unit, in, out);
        });
  }
}

// Reduces a small window with its taps unrolled. Returns false if there is no code for its size.
template <class Unit>
TARN_INLINE bool reduce_unrolled(const Fold& f, const Unit& unit, int32_t first, int32_t count) {
  if (kSmallCode) return false;
  void (*loop)(const Fold&, Unit, int32_t, int32_t) = nullptr;
  const int32_t taps = f.merge ? 0 : f.tap_rows * f.tap_columns;
  if (taps == 4) loop = reduce_units<2, 2, Unit>;
  if (taps == 9) loop = reduce_units<3, 3, Unit>;
  if constexpr (kUnrollsTaps) {
    if (taps == 2) loop = reduce_units<1, 2, Unit>;
    if (taps == 3) loop = reduce_units<1, 3, Unit>;
    if (taps == 5) loop = reduce_units<1, 5, Unit>;
    if (taps == 6) loop = f.tap_rows == 3 ? reduce_units<3, 2, Unit> : reduce_units<2, 3, Unit>;
  }
  if (loop != nullptr) loop(f, unit, first, count);
  return loop != nullptr;
}

// The same for the usual windows, in pairs of units, which share the work on addresses.
template <class Unit>
TARN_INLINE bool reduce_pairs(const Fold& f, const Unit& unit, int32_t first, int32_t pairs) {
  using Pair = SideBySide<Unit, 2>;
  if (!kUnrollsTaps) return false;
  void (*loop)(const Fold&, Pair, int32_t, int32_t) = nullptr;
  const int32_t taps = f.merge ? 0 : f.tap_rows * f.tap_columns;
  if (taps == 4) loop = reduce_units<2, 2, Pair>;
  if (taps == 5) loop = reduce_units<1, 5, Pair>;
  if (taps == 9) loop = reduce_units<3, 3, Pair>;
  if (loop != nullptr) loop(f, Pair{unit}, first, pairs);
  return loop != nullptr;
}

// Reduces as many lanes from `first` on as make whole units, and returns the lane after them.
// kSideBySide units share the loops of larger windows, and small ones are unrolled if kUnrolled.
template <int32_t kSideBySide, bool kUnrolled, bool kPaired = false, class Unit>
int32_t reduce_whole_units(const Fold& f, const Unit& unit, int32_t first) {
  const int32_t count = (f.lanes - first) / Unit::kLanes;
  const int32_t end = first + count * Unit::kLanes;
  if (count == 0) return end;
  if constexpr (kUnrolled && kPaired) {
    if (count > 1 && reduce_pairs(f, unit, first, count / 2)) {
      if (count % 2 != 0) reduce_unrolled(f, unit, end - Unit::kLanes, 1);
      return end;
    }
  }
  if constexpr (kUnrolled) {
    if (reduce_unrolled(f, unit, first, count)) return end;
  }
  const int32_t done = kSmallCode ? 0 : count - count % kSideBySide;
  if (done > 0)
    reduce_units<0, 0>(f, SideBySide<Unit, kSideBySide>{unit}, first, count / kSideBySide);
  if (done < count) reduce_units<0, 0>(f, unit, first + done * Unit::kLanes, count - done);
  return end;
}

// Reduces every lane, in whole units wherever they can be made to serve. rest(job, first lane) does
// what is left.
template <int32_t kSideBySide, bool kUnrolled, class Unit, class Rest>
TARN_INLINE void reduce_in_units(const Fold& f, const Unit& unit, Rest rest) {
  const auto whole = [&](const Fold& job, int32_t first) {
    return reduce_whole_units<kSideBySide, kUnrolled, true>(job, unit, first);
  };
  const int32_t done = whole(f, 0);
  if (Unit::kLanes == 1 || done == f.lanes) return;
  if (kSmallCode || f.merge || f.in == f.out) return rest(f, done);
  if (done > 0) {  // One more unit, overlapping the last.
    whole(f, f.lanes - Unit::kLanes);
    return;
  }
  // With fewer lanes than a unit, the store may spill into the next pixels, which are written
  // afterwards. The last few have too little after them.
  const int32_t last = (Unit::kLanes - 1) / f.lanes;
  Fold part = f;
  if (f.pixels > 2 * last && f.out_pixel_step == f.lanes * kBytes<typename Unit::Accumulator> &&
      f.in_pixel_step >= f.lanes * kBytes<typename Unit::Element>) {
    part.lanes = Unit::kLanes;
    part.pixels = f.pixels - last;
    whole(part, 0);
    part.in += part.pixels * f.in_pixel_step;
    part.out += part.pixels * f.out_pixel_step;
    part.pixels = last;
    part.lanes = f.lanes;
  }
  rest(part, 0);
}

// Whether all the elements of a block are at multiples of their sizes.
template <class In, class Out>
TARN_INLINE bool is_aligned(const Block& b) {
  const uintptr_t in = reinterpret_cast<uintptr_t>(b.in) | b.in_row_step | b.in_pixel_step;
  const uintptr_t out = reinterpret_cast<uintptr_t>(b.out) | b.out_row_step | b.out_pixel_step;
  return in % sizeof(In) == 0 && out % sizeof(Out) == 0;
}

}  // namespace tarn

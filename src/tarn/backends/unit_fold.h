// FoldLoops::fold for cores without a cache or out-of-order execution, given a Unit: the totals of
// the few lanes that fit one register.
//
// A Unit has Element, Total, kLanes and State, and
//   State identity() const;
//   State first(const uint8_t* in) const;
//   void take(State&, const uint8_t* in) const;
//   void write(State, uint8_t* out, bool merge) const;
#pragma once

#include "tarn/backends/loops.h"

#define TARN_UNROLL _Pragma("GCC unroll 16")

namespace tarn {

// kCount units side by side, to share the cost of the loops over taps.
template <class Unit, int32_t kCount>
struct Abreast {
  using Element = typename Unit::Element;
  using Total = typename Unit::Total;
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
  TARN_INLINE void take(State& state, const uint8_t* in) const {
    TARN_UNROLL for (int32_t i = 0; i < kCount; ++i) {
      unit.take(state.each[i], in + i * Unit::kLanes * kBytes<Element>);
    }
  }
  TARN_INLINE void write(const State& state, uint8_t* out, bool merge) const {
    TARN_UNROLL for (int32_t i = 0; i < kCount; ++i) {
      unit.write(state.each[i], out + i * Unit::kLanes * kBytes<Total>, merge);
    }
  }
};

// `count` units of each pixel, from lane `first` on. The window has kTaps taps, or any number if
// that is 0. Only the latter merges.
template <int32_t kTaps, class Unit>
TARN_NOINLINE void fold_units(const Fold& f, const Unit unit, int32_t first, int32_t count) {
  constexpr int32_t kIn = kBytes<typename Unit::Element>;
  constexpr int32_t kOut = kBytes<typename Unit::Total>;
  // The longer of the two inner levels goes innermost.
  const bool along = count >= f.pixels;
  const int32_t lines = along ? f.pixels : count;
  const int32_t length = along ? count : f.pixels;
  const int32_t in_step = along ? Unit::kLanes * kIn : f.in_pixel_step;
  const int32_t out_step = along ? Unit::kLanes * kOut : f.out_pixel_step;
  const int32_t in_line_step = along ? f.in_pixel_step : Unit::kLanes * kIn;
  const int32_t out_line_step = along ? f.out_pixel_step : Unit::kLanes * kOut;

  const bool one_column = f.tap_columns == 1;
  const int32_t tap_rows = one_column ? 1 : f.tap_rows;
  const int32_t tap_columns = one_column ? f.tap_rows : f.tap_columns;
  const int32_t tap_step = one_column ? f.tap_row_step : f.tap_column_step;
  const int32_t tap_row_step = f.tap_row_step;
  // Four taps are two pairs, whether they lie in a square or in a line.
  const int32_t pair_step = tap_rows == 2 ? tap_row_step : 2 * tap_step;
  const bool merge = f.merge;

  for (int32_t row = 0; row < f.rows; ++row) {
    for (int32_t line = 0; line < lines; ++line) {
      const uint8_t* in = f.in + first * kIn + row * f.in_row_step + line * in_line_step;
      uint8_t* out = f.out + first * kOut + row * f.out_row_step + line * out_line_step;
      _Pragma("GCC unroll 1") for (int32_t left = length; left != 0; --left) {
        if constexpr (kTaps == 0) {
          auto state = unit.identity();
          const uint8_t* tap_row = in;
          for (int32_t y = tap_rows; y != 0; --y, tap_row += tap_row_step) {
            const uint8_t* tap = tap_row;
            _Pragma("GCC unroll 1") for (int32_t x = tap_columns; x != 0; --x, tap += tap_step) {
              unit.take(state, tap);
            }
          }
          unit.write(state, out, merge);
        } else {
          auto state = unit.first(in);
          unit.take(state, in + tap_step);
          if (kTaps > 2) unit.take(state, in + pair_step);
          if (kTaps > 3) unit.take(state, in + pair_step + tap_step);
          unit.write(state, out, false);
        }
        in += in_step;
        out += out_step;
      }
    }
  }
}

// Folds as many lanes from `first` on as make whole units, and returns the lane after them.
// kAbreast units share the loops of larger windows, and small ones are unrolled if kUnrolled.
template <int32_t kAbreast, bool kUnrolled, class Unit>
int32_t fold_whole_units(const Fold& f, const Unit& unit, int32_t first) {
  const int32_t count = (f.lanes - first) / Unit::kLanes;
  const int32_t end = first + count * Unit::kLanes;
  if (count == 0) return end;
  if constexpr (kUnrolled) {
    const int32_t taps = f.merge ? 0 : f.tap_rows * f.tap_columns;
    if (taps >= 2 && taps <= 4) {
      (taps == 2   ? fold_units<2, Unit>
       : taps == 3 ? fold_units<3, Unit>
                   : fold_units<4, Unit>)(f, unit, first, count);
      return end;
    }
  }
  int32_t done = 0;
  if constexpr (kAbreast > 1) {
    done = count - count % kAbreast;
    if (done > 0) fold_units<0>(f, Abreast<Unit, kAbreast>{unit}, first, count / kAbreast);
  }
  if (done < count) fold_units<0>(f, unit, first + done * Unit::kLanes, count - done);
  return end;
}

// Whether all the elements of a block are at multiples of their sizes.
template <class In, class Out>
TARN_INLINE bool is_aligned(const Block& b) {
  const uintptr_t in = reinterpret_cast<uintptr_t>(b.in) | b.in_row_step | b.in_pixel_step;
  const uintptr_t out = reinterpret_cast<uintptr_t>(b.out) | b.out_row_step | b.out_pixel_step;
  return in % sizeof(In) == 0 && out % sizeof(Out) == 0;
}

}  // namespace tarn

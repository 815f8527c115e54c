// Portable searches, for ARG_MAX and ARG_MIN.
#pragma once

#include "tarn/backends/portable/loops.h"
#include "tarn/backends/selection.h"

namespace tarn::portable {

template <FoldOp kOp, class T>
void search(const Search& job) {
  const Search s = job;
  // Backwards, so that the first of equals wins and a NaN never does.
  const auto find = [last = (s.taps - 1) * s.tap_step, stride = s.tap_step,
                     taps = s.taps](const uint8_t* in) {
    Select<(sizeof(T) < 4), int32_t, T> best = kOp == FoldOp::kMax ? lowest<T>() : highest<T>();
    int32_t index = 0;
    int32_t offset = last;
    int32_t tap = taps - 1;
    do {
      const T x = load<T>(in + offset);
      if (kOp == FoldOp::kMax ? x >= best : x <= best) {
        best = x;
        index = tap;
      }
      offset -= stride;
    } while (--tap >= 0);
    return index;
  };
  // A search along the channels has one result in each of many rows, so those are the inner loop.
  const bool by_rows = s.rows > s.lanes;
  const int32_t in_stride = by_rows ? s.in_row_step : kBytes<T>;
  const int32_t out_stride = by_rows ? s.out_row_step : s.index_bytes;
  for (int32_t line = 0; line < (by_rows ? s.lanes : s.rows); ++line) {
    for (int32_t pixel = 0; pixel < s.pixels; ++pixel) {
      const uint8_t* const in =
          s.in + line * (by_rows ? kBytes<T> : s.in_row_step) + pixel * s.in_pixel_step;
      uint8_t* const out =
          s.out + line * (by_rows ? s.index_bytes : s.out_row_step) + pixel * s.out_pixel_step;
      for (int32_t i = 0; i < max(s.rows, s.lanes); ++i) {
        store_index(out + i * out_stride, 0, find(in + i * in_stride), s.index_bytes);
      }
    }
  }
}

template <FoldOp kOp, class T>
using Searches = Entry<SearchLoop, kOp, T, T, &search<kOp, T>>;

template <class... T>
constexpr Offer<SearchLoop> select_search_for(Key<FoldOp> key) {
  return select_from<SearchLoop, Searches<FoldOp::kMax, T>..., Searches<FoldOp::kMin, T>...>(key);
}

constexpr Offer<SearchLoop> select_search(const SearchKind& kind) {
  return select_search_for<float, int8_t, uint8_t, int16_t, int32_t, int64_t>(
      key_of(kind.op, kind.element, kind.element));
}

}  // namespace tarn::portable

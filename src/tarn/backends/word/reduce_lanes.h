// Reductions and scans across lanes, four at a time.
#pragma once

#include "tarn/backends/word/accumulators.h"

namespace tarn::word {

// Up to this many taps are read at fixed offsets, with no loop.
constexpr int32_t kFewTaps = 4;
// From this many on, most taps leave a maximum as it was.
constexpr int32_t kMinEarlyOutTaps = 48;

// Evenly spaced groups of lanes, and their taps. A line's loop is a function of its own, so that it
// has all of a small core's registers.
struct Line {
  int32_t count;
  int32_t in_stride;
  int32_t out_stride;
  int32_t taps;
  bool merge;
  // With few taps: where those after the first lie.
  int32_t offsets[kFewTaps - 1];
  // Otherwise: rows of taps, and the distance from the first to the last of a row.
  int32_t tap_rows;
  int32_t tap_row_stride;
  int32_t tap_stride;
  int32_t tap_row_span;
};

using LineLoop = void (*)(const Line&, const uint8_t* in, uint8_t* out);

// Runs `loop` over `groups` groups of lanes in each pixel, along the longer of those two axes.
void for_each_line(const Fold& f, int32_t groups, int32_t in_group_bytes, int32_t out_group_bytes,
                   LineLoop loop);

// Runs `reduce` on at most `max_taps` taps at a time, so that packed sums can't overflow.
void reduce_in_pieces(const Fold& f, int32_t max_taps, void (*reduce)(const Fold&));

// Multiplies the aligned float outputs by the factor.
void apply_factor(const Fold& f);

// For 2 to kFewTaps taps, and no merge.
template <class Accumulators>
void reduce_few_taps(const Line& line, const uint8_t* in, uint8_t* out) {
  const Line l = line;  // A local copy, which stores through byte pointers can't alias.
  for (int32_t left = l.count;; in += l.in_stride, out += l.out_stride) {
    Accumulators accumulators;
    accumulators.begin(in);
    accumulators.take(in + l.offsets[0]);
    if (l.taps > 2) accumulators.take(in + l.offsets[1]);
    if (l.taps > 3) accumulators.take(in + l.offsets[2]);
    accumulators.write(out, l.taps, false);
    if (--left == 0) return;
  }
}

template <class Accumulators>
void reduce_any_taps(const Line& l, const uint8_t* in, uint8_t* out) {
  const int32_t tap_stride = l.tap_stride;
  for (int32_t left = l.count;; in += l.in_stride, out += l.out_stride) {
    Accumulators accumulators;
    const uint8_t* tap = in;
    accumulators.begin(tap);
    for (int32_t rows = l.tap_rows;;) {
      for (const uint8_t* last = tap + l.tap_row_span; tap != last;) {
        tap += tap_stride;
        accumulators.take(tap);
      }
      if (--rows == 0) break;
      tap += l.tap_row_stride - l.tap_row_span;
      accumulators.take(tap);
    }
    accumulators.write(out, l.taps, l.merge);
    if (--left == 0) return;
  }
}

template <FoldOp kOp, class In, class Out>
void reduce(const Fold& f) {
  using Accumulators = Four<kOp, In, Out>;
  constexpr auto kPortable = portable::reduce<portable::ReduceOp<kOp, In, Out>, 4>;
  const AddressBits bits(f);
  const int32_t taps = f.tap_rows * f.tap_columns;
  // The loop over a row of taps ends by comparing addresses, so the stride must not be 0.
  const bool has_stride =
      f.tap_columns == 1 ? f.tap_rows == 1 || f.tap_row_step != 0 : f.tap_column_step != 0;
  if (taps == 0 || !has_stride || !bits.are_aligned(sizeof(In), sizeof(Out))) return kPortable(f);

  const bool few = taps >= 2 && taps <= kFewTaps && !f.merge;
  const int32_t groups =
      bits.are_aligned(Accumulators::kInAlignment, Accumulators::kOutAlignment) ? f.lanes / 4 : 0;
  if (groups > 0) {
    if (taps > Accumulators::kMaxTaps)
      return reduce_in_pieces(f, Accumulators::kMaxTaps, reduce<kOp, In, Out>);
    LineLoop loop = few ? reduce_few_taps<Accumulators> : reduce_any_taps<Accumulators>;
    if constexpr (kSame<Accumulators, ByteExtremes<kOp, In>>) {
      if (taps >= kMinEarlyOutTaps) loop = reduce_any_taps<ByteExtremes<kOp, In, true>>;
    }
    for_each_line(f, groups, 4 * kBytes<In>, 4 * kBytes<Out>, loop);
  }
  if (4 * groups < f.lanes) {
    using One = Separate<kOp, In, Out, 1>;
    Fold rest = f;
    rest.in += 4 * groups * kBytes<In>;
    rest.out += 4 * groups * kBytes<Out>;
    rest.lanes -= 4 * groups;
    // Bytes that are not in whole words still go faster side by side, if there are many taps.
    if (!few && rest.lanes >= 4) return kPortable(rest);
    for_each_line(rest, rest.lanes, kBytes<In>, kBytes<Out>,
                  few ? reduce_few_taps<One> : reduce_any_taps<One>);
  }
  if constexpr (kIsFloat<Out>) apply_factor(f);
}

// For a scan whose every output row has a tap.
template <class Accumulators>
TARN_NOINLINE void scan_group(const Scan& s, const uint8_t* in, uint8_t* out) {
  const int32_t in_stride = s.in_row_step;
  Accumulators accumulators;
  accumulators.begin(in);
  int32_t taken = 1;
  for (int32_t left = s.rows, wanted = s.first;; wanted += s.each, out += s.out_row_step) {
    for (wanted = min(wanted, s.available); taken < wanted; ++taken) {
      in += in_stride;
      accumulators.take(in);
    }
    accumulators.write(out, taken, s.merge);
    if (--left == 0) return;
  }
}

template <FoldOp kOp, class In, class Out>
void scan(const Scan& s) {
  using Accumulators = Four<kOp, In, Out>;
  const bool fits =
      !kSmallCode && s.rows > 0 && s.first > 0 && s.available > 0 &&
      s.available <= Accumulators::kMaxTaps &&
      AddressBits(s).are_aligned(Accumulators::kInAlignment, Accumulators::kOutAlignment);
  const int32_t lanes = fits ? s.lanes & ~3 : 0;
  for (int32_t pixel = 0; pixel < s.pixels; ++pixel) {
    const uint8_t* in = s.in + pixel * s.in_pixel_step;
    uint8_t* out = s.out + pixel * s.out_pixel_step;
    for (int32_t lane = 0; lane < lanes; lane += 4) {
      scan_group<Accumulators>(s, in + lane * kBytes<In>, out + lane * kBytes<Out>);
    }
  }
  if (lanes == s.lanes) return;
  Scan rest = s;
  rest.in += lanes * kBytes<In>;
  rest.out += lanes * kBytes<Out>;
  rest.lanes -= lanes;
  portable::scan<portable::ReduceOp<kOp, In, Out>, 4>(rest);
}

}  // namespace tarn::word

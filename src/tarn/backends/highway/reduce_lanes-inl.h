// FoldLoops::fold: the lanes of a vector are neighbouring outputs.
#if defined(TARN_HIGHWAY_REDUCE_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TARN_HIGHWAY_REDUCE_LANES_INL_H
#undef TARN_HIGHWAY_REDUCE_LANES_INL_H
#else
#define TARN_HIGHWAY_REDUCE_LANES_INL_H
#endif

#include "tarn/backends/highway/reduce_op-inl.h"

#if TARN_HAS_VECTORS
HWY_BEFORE_NAMESPACE();
namespace tarn::highway::HWY_NAMESPACE {

// Reads the few lanes of several strided pixels as terms, with one load and one shuffle.
template <class F>
struct PackedPixels {
  using Element = typename F::Element;
  static constexpr int32_t kCount = min(16 / kBytes<Element>, kFull<typename F::Accumulator>);
  using D = Tag<typename F::Accumulator, kCount>;
  hn::Vec128<uint8_t> pattern;
  int32_t zero_point;

  HWY_INLINE hn::Vec<D> operator()(const uint8_t* in) const {
    const auto bytes = hn::TableLookupBytes(load_vector(hn::Full128<uint8_t>(), in), pattern);
    const auto elements = hn::BitCast(hn::Full128<Element>(), bytes);
    return F::term(D(), hn::Vec128<Element, kCount>{lowest_lanes(elements)}, zero_point);
  }

  template <class V>
  static HWY_INLINE auto lowest_lanes(V v) {
    if constexpr (kLanes<hn::DFromV<V>> == kCount) {
      return v;
    } else {
      return lowest_lanes(hn::LowerHalf(v));
    }
  }
};

// Vectors at a constant stride: along a pixel's lanes, or across pixels.
struct Line {
  const uint8_t* in;
  uint8_t* out;
  ptrdiff_t in_stride;
  ptrdiff_t out_stride;
  int32_t count;
};

// The taps of a small window, whose offsets stay in registers.
template <int32_t kTaps>
struct FewTaps {
  ptrdiff_t offsets[kTaps];

  HWY_INLINE explicit FewTaps(const Fold& f) {
    for (int32_t t = 0, x = 0, row = 0; t < kTaps; ++t) {
      offsets[t] = row + x * f.tap_column_step;
      if (++x == f.tap_columns) {
        x = 0;
        row += f.tap_row_step;
      }
    }
  }

  template <class F, class Read>
  HWY_INLINE void reduce_line(const Read& read, Line line, Write<F> write) const {
    for (ptrdiff_t i = 0; i < line.count; ++i) {
      const uint8_t* in = line.in + i * line.in_stride;
      auto accumulator = F::first(read(in));
      for (int32_t t = 1; t < kTaps; ++t)
        accumulator = F::combine(accumulator, read(in + offsets[t]));
      write(accumulator, line.out + i * line.out_stride);
    }
  }
};

// Any window. Four vectors share the cost of its loops, and hide each other's latency.
struct AnyTaps {
  int32_t outer;
  int32_t inner;
  ptrdiff_t outer_stride;
  ptrdiff_t inner_stride;

  HWY_INLINE explicit AnyTaps(const Fold& f)
      : outer(f.tap_rows),
        inner(f.tap_columns),
        outer_stride(f.tap_row_step),
        inner_stride(f.tap_column_step) {
    if (inner == 1) {
      swap(outer, inner);
      swap(outer_stride, inner_stride);
    }
  }

  // Vector v is read `offset_of(v)` after `in`, and written at `out_of(v)`.
  template <class F, int32_t kVectors, class Read, class OffsetOf, class OutOf>
  HWY_INLINE void reduce(const Read& read, const uint8_t* in, OffsetOf offset_of, OutOf out_of,
                         Write<F> write) const {
    hn::Vec<typename Read::D> accumulators[kVectors];
    for (auto& accumulator : accumulators)
      accumulator = hn::Set(typename Read::D(), F::Scalar::identity());
    for (ptrdiff_t y = 0; y < outer; ++y) {
      const uint8_t* row = in + y * outer_stride;
      for (ptrdiff_t x = 0; x < inner; ++x) {
        for (int32_t v = 0; v < kVectors; ++v) {
          accumulators[v] =
              F::combine(accumulators[v], read(row + x * inner_stride + offset_of(v)));
        }
      }
    }
    for (int32_t v = 0; v < kVectors; ++v) write(accumulators[v], out_of(v));
  }

  template <class F, int32_t kVectors, class Read>
  HWY_INLINE void reduce_vectors(const Read& read, const Line& line, ptrdiff_t first,
                                 Write<F> write) const {
    reduce<F, kVectors>(
        read, line.in + first * line.in_stride, [&](ptrdiff_t v) { return v * line.in_stride; },
        [&](ptrdiff_t v) { return line.out + (first + v) * line.out_stride; }, write);
  }

  template <class F, class Read>
  HWY_INLINE void reduce_line(const Read& read, Line line, Write<F> write) const {
    ptrdiff_t i = 0;
    // Six vectors at a time, where that leaves none over.
    if constexpr (sizeof(hn::Vec<typename Read::D>) == sizeof(hn::Vec<Tag<uint8_t>>)) {
      if (line.count >= 6 && line.count % 4 >= 2) {
        reduce_vectors<F, 6>(read, line, 0, write);
        i = 6;
      }
      for (; i + 8 <= line.count; i += 8) reduce_vectors<F, 8>(read, line, i, write);
    }
    for (; i + 4 <= line.count; i += 4) reduce_vectors<F, 4>(read, line, i, write);
    for (; i < line.count; ++i) reduce_vectors<F, 1>(read, line, i, write);
  }
};

// Each pixel's lanes from `first` on, in up to kVectors vectors that take one pass over the taps.
// The last vector overlaps the one before it.
template <class F, int32_t kCount, int32_t kVectors>
HWY_NOINLINE void reduce_with_tail(const Fold& f, int32_t first) {
  if constexpr (kVectors > 2) {
    if (f.lanes - first <= (kVectors - 1) * kCount) {
      return reduce_with_tail<F, kCount, kVectors - 1>(f, first);
    }
  }
  using Read = Lanes<F, kCount>;
  const Read read{f.zero_point};
  const Write<F> write{f.merge, f.factor};
  const AnyTaps taps(f);
  const ptrdiff_t last = f.lanes - kCount - first;
  const auto lane_of = [last](ptrdiff_t v) { return v == kVectors - 1 ? last : v * kCount; };
  portable::for_each_pixel(f, [&](const uint8_t* in, uint8_t* out) {
    taps.reduce<F, kVectors>(
        read, in + first * kBytes<typename F::Element>,
        [=](ptrdiff_t v) { return lane_of(v) * kBytes<typename F::Element>; },
        [=](ptrdiff_t v) { return out + (first + lane_of(v)) * kBytes<typename F::Accumulator>; },
        write);
  });
}

// A two-level loop nest of such lines.
struct Lines {
  Line line;
  int32_t counts[2];
  int32_t in_strides[2];
  int32_t out_strides[2];
};

template <class F, class Taps, class Read>
HWY_NOINLINE void reduce_lines_with(const Fold& f, const Read& reader, const Lines& all) {
  const Taps taps(f);
  const Read read = reader;
  const Write<F> write{f.merge, f.factor};
  const int32_t inner_count = all.counts[1];
  const ptrdiff_t inner_in_stride = all.in_strides[1];
  const ptrdiff_t inner_out_stride = all.out_strides[1];
  Line line{nullptr, nullptr, all.line.in_stride, all.line.out_stride, all.line.count};
  for (int32_t outer = 0; outer < all.counts[0]; ++outer) {
    const uint8_t* in = all.line.in + outer * all.in_strides[0];
    uint8_t* out = all.line.out + outer * all.out_strides[0];
    for (ptrdiff_t inner = 0; inner < inner_count; ++inner) {
      line.in = in + inner * inner_in_stride;
      line.out = out + inner * inner_out_stride;
      taps.template reduce_line<F>(read, line, write);
    }
  }
}

template <class F, class Read>
HWY_INLINE void reduce_lines(const Fold& f, const Read& read, const Lines& lines) {
  // Unrolled windows are worth their code for what pools do most, in the widest vectors.
  constexpr bool kFullWidth = kLanes<typename Read::D> == kFull<typename F::Accumulator>;
  constexpr bool kBytesSideBySide =
      sizeof(typename F::Accumulator) == 1 && kLanes<typename Read::D> >= 8;
  const int32_t taps = f.tap_rows * f.tap_columns;
  if constexpr (F::kUnrolled && (kFullWidth || kBytesSideBySide || kSame<Read, PackedPixels<F>>)) {
    if (taps == 2) return reduce_lines_with<F, FewTaps<2>>(f, read, lines);
    if (taps == 3) return reduce_lines_with<F, FewTaps<3>>(f, read, lines);
    if (taps == 4) return reduce_lines_with<F, FewTaps<4>>(f, read, lines);
  }
  if constexpr (F::kUnrolled && (kFullWidth || kBytesSideBySide) &&
                kSame<typename F::Element, typename F::Accumulator>) {
    if (taps == 5) return reduce_lines_with<F, FewTaps<5>>(f, read, lines);
    if (taps == 6) return reduce_lines_with<F, FewTaps<6>>(f, read, lines);
    if (taps == 9) return reduce_lines_with<F, FewTaps<9>>(f, read, lines);
  }
  reduce_lines_with<F, AnyTaps>(f, read, lines);
}

// `vectors` vectors of each pixel, from lane `first` on. The longest level goes innermost.
template <class F, int32_t kCount>
HWY_INLINE void reduce_vectors(const Fold& f, int32_t first, int32_t vectors) {
  constexpr int32_t kIn = kBytes<typename F::Element>;
  constexpr int32_t kOut = kBytes<typename F::Accumulator>;
  Lines all{{f.in + first * kIn, f.out + first * kOut, kCount * kIn, kCount * kOut, vectors},
            {f.rows, f.pixels},
            {f.in_row_step, f.in_pixel_step},
            {f.out_row_step, f.out_pixel_step}};
  const int32_t level = f.pixels >= min(f.rows, 4) ? 1 : 0;
  if (vectors < 4 && all.counts[level] > vectors) {
    all.line.in_stride = all.in_strides[level];
    all.line.out_stride = all.out_strides[level];
    all.line.count = all.counts[level];
    all.in_strides[level] = kCount * kIn;
    all.out_strides[level] = kCount * kOut;
    all.counts[level] = vectors;
  }
  reduce_lines<F>(f, Lanes<F, kCount>{f.zero_point}, all);
}

template <class F, int32_t kCount = kFull<typename F::Accumulator>>
void reduce_lanes(const Fold& f, int32_t first) {
  const int32_t vectors = (f.lanes - first) / kCount;
  // A pass of its own for a tail would fetch its cache lines again, and a lone pixel's floats would
  // wait for their own results.
  if constexpr (kSame<typename F::Accumulator, float> && kCount >= 4) {
    constexpr int32_t kMaxVectors = kCount == kFull<float> ? 8 : 2;
    const int32_t all = divide_up(f.lanes - first, kCount);
    const bool has_long_tail = all != vectors && f.tap_rows * f.tap_columns > 9;
    if ((f.rows * f.pixels == 1 || has_long_tail) && all >= 2 && !f.merge && f.in != f.out) {
      const int32_t before = all <= kMaxVectors ? 0 : (all - 2) & -4;
      if (before > 0) reduce_vectors<F, kCount>(f, first, before);
      return reduce_with_tail<F, kCount, kMaxVectors>(f, first + before * kCount);
    }
  }
  if (vectors > 0) reduce_vectors<F, kCount>(f, first, vectors);
  if constexpr (kCount > 1) {
    const int32_t done = first + vectors * kCount;
    if (done == f.lanes) return;
    if (vectors > 0 && !f.merge && f.in != f.out) {
      reduce_vectors<F, kCount>(f, f.lanes - kCount, 1);
    } else {
      reduce_lanes<F, narrower(kCount)>(f, done);
    }
  }
}

// Pixels of a few lanes go several to a vector. A load or store may run on into later pixels, which
// are then written after it, so only the last few take the slow way. False if it doesn't apply.
template <class F>
bool reduce_packed(const Fold& f) {
  using Read = PackedPixels<F>;
  constexpr int32_t kOut = kBytes<typename F::Accumulator>;
  const int32_t bytes = f.lanes * kBytes<typename F::Element>;
  const int32_t stride = f.in_pixel_step;
  if (f.merge || f.lanes > Read::kCount || f.out_pixel_step != f.lanes * kOut || stride < bytes) {
    return false;
  }
  const int32_t together = min((16 - bytes) / stride + 1, Read::kCount / f.lanes);
  if (together == 1 && (f.lanes == 1 || f.lanes % 4 == 0)) return false;

  alignas(16) uint8_t pattern[16] = {};
  for (int32_t pixel = 0, at = 0; pixel < together; ++pixel) {
    // The pixels fit, which GCC can't see without the bound on `at`.
    for (int32_t i = 0; i < bytes && at < 16; ++i) {
      pattern[at++] = static_cast<uint8_t>(pixel * stride + i);
    }
  }
  const Read read{hn::Load(hn::Full128<uint8_t>(), pattern), f.zero_point};
  Lines all{{f.in, f.out, together * stride, together * f.out_pixel_step, 0},
            {0, 1},
            {f.in_row_step, 0},
            {f.out_row_step, 0}};
  // The most pixels that one vector's load or store reaches over.
  const int32_t reach = max(divide_up(16 - bytes, stride) + 1, divide_up(Read::kCount, f.lanes));
  if (f.pixels < reach) return false;

  if (f.rows > 1 && f.out_row_step == f.pixels * f.out_pixel_step && f.in_row_step >= 16) {
    all.line.count = divide_up(f.pixels, together);
    all.counts[0] = f.rows - 1;
    reduce_lines<F>(f, read, all);
    all.line.in += all.counts[0] * f.in_row_step;
    all.line.out += all.counts[0] * f.out_row_step;
  }
  all.counts[0] = f.rows - all.counts[0];
  all.line.count = (f.pixels - reach) / together + 1;
  reduce_lines<F>(f, read, all);

  Fold rest = f;
  const int32_t done = all.line.count * together;
  rest.rows = all.counts[0];
  rest.pixels -= done;
  if (rest.pixels == 0) return true;
  rest.in = all.line.in + done * stride;
  rest.out = all.line.out + done * f.out_pixel_step;
  reduce_lanes<F>(rest, 0);
  return true;
}

template <class F>
void reduce(const Fold& f) {
  if constexpr (sizeof(typename F::Accumulator) < 8) {
    if (f.lanes * kBytes<typename F::Element> < 16 && f.pixels > 1 && reduce_packed<F>(f)) return;
  }
  reduce_lanes<F>(f, 0);
}

}  // namespace tarn::highway::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif  // TARN_HAS_VECTORS
#endif  // The toggle.

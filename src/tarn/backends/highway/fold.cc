// Vector folds and scans.
#if TARN_WITH_HIGHWAY
#include "tarn/backends/highway/config.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tarn/backends/highway/fold.cc"
#include <hwy/foreach_target.h>

#include "tarn/backends/highway/vectors-inl.h"
#include "tarn/backends/portable/fold.h"

#if TARN_HAS_VECTORS
HWY_BEFORE_NAMESPACE();
namespace tarn::highway::HWY_NAMESPACE {
namespace {

template <FoldOp kOp, class In, class Out>
struct Folding {
  using Element = In;
  using Total = Out;
  using Scalar = portable::Folding<kOp, In, Out>;

  template <class V>
  static HWY_INLINE V combine(V total, V x) {
    if constexpr (kOp == FoldOp::kMax) {
      return larger(total, x);
    } else if constexpr (kOp == FoldOp::kMin) {
      return smaller(total, x);
    } else if constexpr (kOp == FoldOp::kProduct) {
      return hn::Mul(total, x);
    } else {
      return hn::Add(total, x);
    }
  }

  template <class D, class V>
  static HWY_INLINE hn::Vec<D> term(D d, V elements, int32_t zero_point) {
    if constexpr (kOp != FoldOp::kSquares) {
      return widen(d, elements);
    } else if constexpr (kSame<In, float>) {
      return widen(d, hn::Mul(elements, elements));
    } else {
      const hn::Rebind<int32_t, D> d32;
      const auto centred = hn::Sub(widen(d32, elements), hn::Set(d32, zero_point));
      const auto square = hn::Mul(centred, centred);
      if constexpr (sizeof(Out) == 4) {
        return square;
      } else {  // The square of an int16 difference takes all 32 bits.
        const hn::RebindToUnsigned<D> du;
        return hn::BitCast(d, hn::PromoteTo(du, hn::BitCast(hn::Rebind<uint32_t, D>(), square)));
      }
    }
  }
};

// Reads kCount neighbouring lanes as terms.
template <class F, int32_t kCount>
struct Lanes {
  using D = Tag<typename F::Total, kCount>;
  int32_t zero_point;

  HWY_INLINE hn::Vec<D> operator()(const uint8_t* in) const {
    return F::term(D(), load_vector(hn::Rebind<typename F::Element, D>(), in), zero_point);
  }
};

// Reads the few lanes of several strided pixels as terms, with one load and one shuffle.
template <class F>
struct PackedPixels {
  using Element = typename F::Element;
  static constexpr int32_t kCount = min(16 / kBytes<Element>, kFull<typename F::Total>);
  using D = Tag<typename F::Total, kCount>;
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

template <class F, class V>
HWY_INLINE void write(V total, uint8_t* out, bool merge) {
  if (merge) total = F::combine(load_vector(hn::DFromV<V>(), out), total);
  store_as<typename F::Total>(total, out);
}

// Vectors that lie at even steps: along a pixel's lanes, or across pixels.
struct Line {
  const uint8_t* in;
  uint8_t* out;
  ptrdiff_t in_step;
  ptrdiff_t out_step;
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
  HWY_INLINE void fold_line(const Read& read, Line line, bool merge) const {
    for (ptrdiff_t i = 0; i < line.count; ++i) {
      const uint8_t* in = line.in + i * line.in_step;
      auto total = read(in);
      // A float extreme must not start from a NaN.
      if constexpr (kSame<typename F::Total, float>) {
        total = F::combine(hn::Set(typename Read::D(), F::Scalar::identity()), total);
      }
      for (int32_t t = 1; t < kTaps; ++t) total = F::combine(total, read(in + offsets[t]));
      write<F>(total, line.out + i * line.out_step, merge);
    }
  }
};

// Any window. Four vectors share the cost of its loops, and hide each other's latency.
struct AnyTaps {
  int32_t outer;
  int32_t inner;
  ptrdiff_t outer_step;
  ptrdiff_t inner_step;

  HWY_INLINE explicit AnyTaps(const Fold& f)
      : outer(f.tap_rows),
        inner(f.tap_columns),
        outer_step(f.tap_row_step),
        inner_step(f.tap_column_step) {
    if (inner == 1) {
      swap(outer, inner);
      swap(outer_step, inner_step);
    }
  }

  template <class F, int32_t kVectors, class Read>
  HWY_INLINE void fold_vectors(const Read& read, const Line& line, ptrdiff_t first,
                               bool merge) const {
    hn::Vec<typename Read::D> totals[kVectors];
    for (auto& total : totals) total = hn::Set(typename Read::D(), F::Scalar::identity());
    for (ptrdiff_t y = 0; y < outer; ++y) {
      const uint8_t* row = line.in + first * line.in_step + y * outer_step;
      for (ptrdiff_t x = 0; x < inner; ++x) {
        for (int32_t v = 0; v < kVectors; ++v) {
          totals[v] = F::combine(totals[v], read(row + x * inner_step + v * line.in_step));
        }
      }
    }
    for (int32_t v = 0; v < kVectors; ++v) {
      write<F>(totals[v], line.out + (first + v) * line.out_step, merge);
    }
  }

  template <class F, class Read>
  HWY_INLINE void fold_line(const Read& read, Line line, bool merge) const {
    ptrdiff_t i = 0;
    for (; i + 4 <= line.count; i += 4) fold_vectors<F, 4>(read, line, i, merge);
    for (; i < line.count; ++i) fold_vectors<F, 1>(read, line, i, merge);
  }
};

// Lines at even steps, in two levels.
struct Lines {
  Line line;
  int32_t counts[2];
  int32_t in_steps[2];
  int32_t out_steps[2];
};

template <class F, class Taps, class Read>
HWY_NOINLINE void fold_lines_with(const Fold& f, const Read& reader, const Lines& all) {
  const Taps taps(f);
  const Read read = reader;
  const bool merge = f.merge;
  for (int32_t a = 0; a < all.counts[0]; ++a) {
    for (int32_t b = 0; b < all.counts[1]; ++b) {
      Line line = all.line;
      line.in += a * all.in_steps[0] + b * all.in_steps[1];
      line.out += a * all.out_steps[0] + b * all.out_steps[1];
      taps.template fold_line<F>(read, line, merge);
    }
  }
}

template <class F, class Read>
HWY_INLINE void fold_lines(const Fold& f, const Read& read, const Lines& lines) {
  // Unrolled windows are worth their code where the loads are wide.
  if constexpr (F::kPools &&
                (sizeof(hn::Vec<typename Read::D>) == sizeof(hn::Vec<Tag<uint8_t>>) ||
                 kSame<Read, PackedPixels<F>> || sizeof(typename F::Total) == 1) &&
                kLanes<typename Read::D> >= 4) {
    switch (f.tap_rows * f.tap_columns) {
      case 2:
        return fold_lines_with<F, FewTaps<2>>(f, read, lines);
      case 3:
        return fold_lines_with<F, FewTaps<3>>(f, read, lines);
      case 4:
        return fold_lines_with<F, FewTaps<4>>(f, read, lines);
      default:
        break;
    }
  }
  fold_lines_with<F, AnyTaps>(f, read, lines);
}

// `vectors` vectors of each pixel, from lane `first` on. The longest level goes innermost.
template <class F, int32_t kCount>
HWY_INLINE void fold_vectors(const Fold& f, int32_t first, int32_t vectors) {
  constexpr int32_t kIn = kBytes<typename F::Element>;
  constexpr int32_t kOut = kBytes<typename F::Total>;
  Lines all{{f.in + first * kIn, f.out + first * kOut, kCount * kIn, kCount * kOut, vectors},
            {f.rows, f.pixels},
            {f.in_row_step, f.in_pixel_step},
            {f.out_row_step, f.out_pixel_step}};
  const int32_t level = f.pixels >= min(f.rows, 4) ? 1 : 0;
  if (vectors < 8 && all.counts[level] > vectors) {
    all.line.in_step = all.in_steps[level];
    all.line.out_step = all.out_steps[level];
    all.line.count = all.counts[level];
    all.in_steps[level] = kCount * kIn;
    all.out_steps[level] = kCount * kOut;
    all.counts[level] = vectors;
  }
  fold_lines<F>(f, Lanes<F, kCount>{f.zero_point}, all);
}

template <class F, int32_t kCount = kFull<typename F::Total>>
void fold_lanes(const Fold& f, int32_t first) {
  const int32_t vectors = (f.lanes - first) / kCount;
  if (vectors > 0) fold_vectors<F, kCount>(f, first, vectors);
  if constexpr (kCount > 1) {
    const int32_t done = first + vectors * kCount;
    if (done == f.lanes) return;
    if (vectors > 0 && !f.merge && f.in != f.out) {
      fold_vectors<F, kCount>(f, f.lanes - kCount, 1);
    } else {
      fold_lanes<F, narrower(kCount)>(f, done);
    }
  }
}

// Pixels of a few lanes go several to a vector. A load or store may run on into later pixels, which
// are then written after it, so only the last few take the slow way. False if it doesn't apply.
template <class F>
bool fold_packed(const Fold& f) {
  using Read = PackedPixels<F>;
  constexpr int32_t kOut = kBytes<typename F::Total>;
  const int32_t bytes = f.lanes * kBytes<typename F::Element>;
  const int32_t step = f.in_pixel_step;
  if (f.merge || f.lanes > Read::kCount || f.out_pixel_step != f.lanes * kOut || step < bytes) {
    return false;
  }
  const int32_t together = min((16 - bytes) / step + 1, Read::kCount / f.lanes);
  if (together == 1 && (f.lanes == 1 || f.lanes % 4 == 0)) return false;

  alignas(16) uint8_t pattern[16] = {};
  for (int32_t pixel = 0, at = 0; pixel < together; ++pixel) {
    for (int32_t i = 0; i < bytes; ++i) pattern[at++] = static_cast<uint8_t>(pixel * step + i);
  }
  const Read read{hn::Load(hn::Full128<uint8_t>(), pattern), f.zero_point};
  Lines all{{f.in, f.out, together * step, together * f.out_pixel_step, 0},
            {0, 1},
            {f.in_row_step, 0},
            {f.out_row_step, 0}};
  // The most pixels that one vector's load or store reaches over.
  const int32_t reach = max(divide_up(16 - bytes, step) + 1, divide_up(Read::kCount, f.lanes));
  if (f.pixels < reach) return false;

  if (f.rows > 1 && f.out_row_step == f.pixels * f.out_pixel_step && f.in_row_step >= 16) {
    all.line.count = divide_up(f.pixels, together);
    all.counts[0] = f.rows - 1;
    fold_lines<F>(f, read, all);
    all.line.in += all.counts[0] * f.in_row_step;
    all.line.out += all.counts[0] * f.out_row_step;
  }
  all.counts[0] = f.rows - all.counts[0];
  all.line.count = (f.pixels - reach) / together + 1;
  fold_lines<F>(f, read, all);

  Fold rest = f;
  const int32_t done = all.line.count * together;
  rest.rows = all.counts[0];
  rest.pixels -= done;
  if (rest.pixels == 0) return true;
  rest.in = all.line.in + done * step;
  rest.out = all.line.out + done * f.out_pixel_step;
  fold_lanes<F>(rest, 0);
  return true;
}

template <class F>
void fold(const Fold& f) {
  if constexpr (sizeof(typename F::Total) < 8) {
    if (f.lanes * kBytes<typename F::Element> < 16 && f.pixels > 1 && fold_packed<F>(f)) return;
  }
  fold_lanes<F>(f, 0);
}

// How a run of contiguous elements is taken a full vector at a time.
template <class F>
struct Run {
  using Element = typename F::Element;
  using Total = typename F::Total;
  static constexpr bool kWideningSum =
      F::kSums && sizeof(Element) < 4 && sizeof(Total) <= 4 && !kSame<Element, Total>;
  using D = Tag<Select<kWideningSum, int32_t, Total>>;
  using Elements = Select<kWideningSum, Tag<Element>, hn::Rebind<Element, D>>;
  static constexpr int32_t kStep = kLanes<Elements>;

  // Bytes are summed as unsigned, which adds this much to each.
  static constexpr int32_t kBias = kWideningSum && kSame<Element, int8_t> ? 128 : 0;

  static HWY_INLINE hn::Vec<D> term(hn::Vec<Elements> v, int32_t zero_point) {
    if constexpr (!kWideningSum) {
      return F::term(D(), v, zero_point);
    } else if constexpr (sizeof(Element) == 2) {
      return add_pair_products(hn::Zero(D()), v, hn::Set(Elements(), 1));
    } else {
      const Tag<uint8_t> bytes;
      return hn::BitCast(D(), hn::SumsOf8(hn::Xor(hn::BitCast(bytes, v), hn::Set(bytes, kBias))));
    }
  }
};

// Folds runs of one length, four at a time. A run shorter than a vector is read past its end.
template <class F>
class FourRuns {
 public:
  using R = Run<F>;
  using Total = typename F::Total;
  using Sum = hn::TFromD<typename R::D>;

  HWY_INLINE FourRuns(int32_t length, int32_t zero_point)
      : whole_(length - length % R::kStep),
        last_(max(length - R::kStep, 0)),
        has_rest_(whole_ != length),
        zero_point_(zero_point),
        excess_(R::kBias * round_up(length, R::kStep)) {
    const typename R::Elements d;
    wanted_ = length < R::kStep ? hn::FirstN(d, length) : hn::Not(hn::FirstN(d, whole_ - last_));
    neutral_ =
        hn::Set(d, F::kSquares ? static_cast<typename F::Element>(kIsFloat<Total> ? 0 : zero_point)
                               : static_cast<typename F::Element>(F::Scalar::identity()));
  }

  HWY_INLINE void operator()(const uint8_t* in, ptrdiff_t step, Total (&results)[4]) const {
    const typename R::Elements d;
    hn::Vec<typename R::D> totals[4];
    for (auto& total : totals) total = hn::Set(typename R::D(), F::Scalar::identity());
    for (ptrdiff_t i = 0; i < whole_; i += R::kStep) {
      for (int32_t r = 0; r < 4; ++r) {
        totals[r] = F::combine(totals[r], R::term(load_vector(d, in + r * step, i), zero_point_));
      }
    }
    for (int32_t r = 0; r < 4 && has_rest_; ++r) {
      const auto rest = hn::IfThenElse(wanted_, load_vector(d, in + r * step, last_), neutral_);
      totals[r] = F::combine(totals[r], R::term(rest, zero_point_));
    }
    if constexpr (sizeof(Sum) == 8) {
      for (int32_t r = 0; r < 4; ++r) results[r] = hn::GetLane(halve_to<1, F>(totals[r]));
    } else if constexpr (sizeof(Sum) == 4) {
      auto four = reduce_four<F>(totals);
      if constexpr (R::kBias != 0) four = hn::Sub(four, hn::Set(hn::Full128<int32_t>(), excess_));
      store_as<Total>(four, reinterpret_cast<uint8_t*>(results));
    } else {
      using Unsigned = hwy::MakeUnsigned<Total>;
      const auto words = hn::BitCast(hn::Full128<uint32_t>(), reduce_four<F>(totals));
      store_as<Unsigned>(hn::TruncateTo(Tag<Unsigned, 4>(), words),
                         reinterpret_cast<uint8_t*>(results));
    }
  }

 private:
  int32_t whole_;
  int32_t last_;
  bool has_rest_;
  int32_t zero_point_;
  int32_t excess_;
  hn::Mask<typename R::Elements> wanted_;
  hn::Vec<typename R::Elements> neutral_;
};

// One long run, as four quarters.
template <class F>
typename F::Total fold_one_run(const uint8_t* in, int32_t length, int32_t zero_point) {
  using Scalar = typename F::Scalar;
  using Element = typename F::Element;
  const int32_t quarter = length / 4 >= Run<F>::kStep ? length / 4 : 0;
  typename F::Total parts[4];
  FourRuns<F>(quarter > 0 ? quarter : length, zero_point)(in, quarter * kBytes<Element>, parts);
  if (quarter == 0) return parts[0];
  auto total =
      Scalar::combine(Scalar::combine(parts[0], parts[1]), Scalar::combine(parts[2], parts[3]));
  for (int32_t i = 4 * quarter; i < length; ++i) {
    total = Scalar::combine(total, Scalar::term(load<Element>(in, i), zero_point));
  }
  return total;
}

template <class F>
void fold_runs(const Fold& job) {
  using Total = typename F::Total;
  const Fold f = job;
  const int32_t length = f.tap_columns;
  const int32_t over_read = max(Run<F>::kStep - length, 0) * kBytes<typename F::Element>;
  if (length * kBytes<typename F::Element> <= 4 || length <= 2 || (over_read > 0 && f.pixels < 8)) {
    return fold<F>(job);
  }
  // Short runs are read past their end, which the last few can't be.
  const int32_t pixels =
      over_read == 0 ? f.pixels : max(f.pixels - divide_up(over_read, f.in_pixel_step), 0) / 4 * 4;
  const FourRuns<F> four_runs(length, f.zero_point);
  const bool plain = !f.merge && f.out_pixel_step == kBytes<Total>;
  for (int32_t row = 0; row < f.rows; ++row) {
    const uint8_t* in = f.in + row * f.in_row_step;
    uint8_t* out = f.out + row * f.out_row_step;
    for (ptrdiff_t pixel = 0; pixel < pixels; pixel += 4) {
      Total results[4];
      if (pixel + 4 <= pixels) {
        four_runs(in + pixel * f.in_pixel_step, f.in_pixel_step, results);
        if (plain) {
          memcpy(out + pixel * kBytes<Total>, results, sizeof results);
          continue;
        }
      }
      for (ptrdiff_t i = pixel; i < min<ptrdiff_t>(pixel + 4, pixels); ++i) {
        Total total = pixel + 4 <= pixels
                          ? results[i - pixel]
                          : fold_one_run<F>(in + i * f.in_pixel_step, length, f.zero_point);
        uint8_t* to = out + i * f.out_pixel_step;
        if (f.merge) total = F::Scalar::combine(load<Total>(to), total);
        store(to, 0, total);
      }
    }
  }
  if (pixels == f.pixels) return;
  Fold rest = f;
  rest.in += pixels * f.in_pixel_step;
  rest.out += pixels * f.out_pixel_step;
  rest.pixels -= pixels;
  fold_lanes<F>(rest, 0);
}

template <class F, int32_t kCount, int32_t kVectors>
HWY_INLINE void scan_vectors(const Scan& s, const uint8_t* in, uint8_t* out) {
  const Lanes<F, kCount> read{s.zero_point};
  using D = typename Lanes<F, kCount>::D;
  hn::Vec<D> totals[kVectors];
  for (auto& total : totals) total = hn::Set(D(), F::Scalar::identity());
  ptrdiff_t taken = 0;
  for (ptrdiff_t row = 0; row < s.rows; ++row) {
    const ptrdiff_t wanted = min<ptrdiff_t>(s.first + row * s.each, s.available);
    for (; taken < wanted; ++taken) {
      for (int32_t v = 0; v < kVectors; ++v) {
        totals[v] = F::combine(
            totals[v], read(in + taken * s.in_row_step + v * kCount * kBytes<typename F::Element>));
      }
    }
    for (int32_t v = 0; v < kVectors; ++v) {
      write<F>(totals[v], out + row * s.out_row_step + v * kCount * kBytes<typename F::Total>,
               s.merge);
    }
  }
}

template <class F, int32_t kCount = kFull<typename F::Total>>
void scan_lanes(const Scan& job, int32_t first) {
  constexpr int32_t kIn = kBytes<typename F::Element>;
  constexpr int32_t kOut = kBytes<typename F::Total>;
  const Scan s = job;
  int32_t lane = first;
  for (int32_t pixel = 0; pixel < s.pixels; ++pixel) {
    const uint8_t* in = s.in + pixel * s.in_pixel_step;
    uint8_t* out = s.out + pixel * s.out_pixel_step;
    lane = first;
    if constexpr (kCount == kFull<typename F::Total>) {
      for (; lane + 4 * kCount <= s.lanes; lane += 4 * kCount) {
        scan_vectors<F, kCount, 4>(s, in + lane * kIn, out + lane * kOut);
      }
    }
    for (; lane + kCount <= s.lanes; lane += kCount) {
      scan_vectors<F, kCount, 1>(s, in + lane * kIn, out + lane * kOut);
    }
  }
  if constexpr (kCount > 1) {
    if (lane < s.lanes) scan_lanes<F, narrower(kCount)>(job, lane);
  }
}

template <class F>
void scan(const Scan& s) {
  scan_lanes<F>(s, 0);
}

// kForPools: pools use it, so it is worth unrolled windows and a scan.
template <bool kForPools, FoldOp kOp, class In, class Out = In>
struct Entry : Folding<kOp, In, Out> {
  static constexpr bool kPools = kForPools;
  static constexpr bool kSums = kOp == FoldOp::kSum;
  static constexpr bool kSquares = kOp == FoldOp::kSquares;
  static constexpr uint32_t kKey = key_of(kOp, kLaneOf<In>, kLaneOf<Out>);

  static constexpr auto scan_loop() -> void (*)(const Scan&) {
    if constexpr (kForPools) return scan<Entry>;
    return nullptr;
  }
  static constexpr FoldLoops kLoops{fold<Entry>, fold_runs<Entry>, scan_loop(), kFull<Out>};
};

template <FoldOp kOp, class In, class Out = In>
using Pooled = Entry<true, kOp, In, Out>;
template <FoldOp kOp, class In, class Out = In>
using Plain = Entry<false, kOp, In, Out>;

}  // namespace

Offer<FoldLoops> offer_fold(const FoldKind& kind) {
  constexpr FoldOp kMax = FoldOp::kMax;
  constexpr FoldOp kMin = FoldOp::kMin;
  constexpr FoldOp kSum = FoldOp::kSum;
  constexpr FoldOp kSquares = FoldOp::kSquares;
  if (kind.total == Lane::kScaled) {
    return {nullptr, "a quantised product takes its factors in order, to round alike everywhere"};
  }
  // clang-format off
  return offer_from<FoldLoops,
      Pooled<kMax, int8_t>, Pooled<kMax, uint8_t>, Pooled<kMax, int16_t>, Pooled<kMax, float>,
      Pooled<kSum, int8_t, int16_t>, Pooled<kSum, uint8_t, int16_t>, Pooled<kSum, int16_t>,
      Pooled<kSum, int8_t, int32_t>, Pooled<kSum, uint8_t, int32_t>,
      Pooled<kSum, int16_t, int32_t>, Pooled<kSum, int32_t>, Pooled<kSum, float>,
      Pooled<kSquares, float>, Pooled<kSquares, int8_t, int32_t>,
      Pooled<kSquares, uint8_t, int32_t>, Pooled<kSquares, int16_t, int64_t>,
      Plain<kMax, int32_t>, Plain<kMax, int64_t>,
      Plain<kMin, int8_t>, Plain<kMin, uint8_t>, Plain<kMin, int16_t>, Plain<kMin, float>,
      Plain<kMin, int32_t>, Plain<kMin, int64_t>,
      Plain<kSum, int8_t, int64_t>, Plain<kSum, uint8_t, int64_t>, Plain<kSum, int16_t, int64_t>,
      Plain<kSum, int32_t, int64_t>, Plain<kSum, int64_t>,
      Plain<kSum, float, double>, Plain<kSquares, float, double>,
      Plain<FoldOp::kProduct, float>, Plain<FoldOp::kProduct, int32_t>
  >(key_of(kind.op, kind.element, kind.total));
  // clang-format on
}

}  // namespace tarn::highway::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif  // TARN_HAS_VECTORS
#endif  // TARN_WITH_HIGHWAY

// Vector matrix products, on repacked weights or on weights as the model has them.
#if TARN_WITH_HIGHWAY
#include "tarn/backends/highway/config.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tarn/backends/highway/matmul.cc"
#include <hwy/foreach_target.h>

#include "tarn/backends/highway/dot_products-inl.h"
#include "tarn/backends/portable/copy.h"
#include "tarn/backends/portable/matmul.h"

#if TARN_HAS_VECTORS
HWY_BEFORE_NAMESPACE();
namespace tarn::highway::HWY_NAMESPACE {
namespace {

// int8 goes through int16 lanes, whose pairs multiply and add in one instruction without
// saturating. Patches have their zero point taken off, so the weights need no correction.
template <class T>
struct Arithmetic;

template <>
struct Arithmetic<float> {
  using Element = float;
  using Operand = float;
  using Sum = float;
  template <class V>
  static HWY_INLINE V multiply_add(V sum, V a, V b) {
    return hn::MulAdd(a, b, sum);
  }
};

template <>
struct Arithmetic<int8_t> {
  using Element = int8_t;
  using Operand = int16_t;
  using Sum = int32_t;
  template <class V32, class V16>
  static HWY_INLINE V32 multiply_add(V32 sum, V16 a, V16 b) {
    return add_pair_products(sum, a, b);
  }
};

template <>
struct Arithmetic<int16_t> : Arithmetic<int8_t> {
  using Element = int16_t;
};

// int8 as bytes, four to a lane, on packed weights. Patches keep their zero point, and the biases
// make up for it.
struct DotArithmetic {
  using Element = int8_t;
  using Operand = DotInput;
  using Sum = int32_t;
  // Flipping the sign bit adds this to an input that must be unsigned.
  static constexpr uint8_t kInputOffset = kSame<DotInput, uint8_t> ? 128 : 0;

  template <class V32, class V8>
  static HWY_INLINE V32 multiply_add(V32 sum, V8 x, V8 w) {
    return add_dot_products(sum, x, w);
  }

  template <class D>
  struct Flip {
    HWY_INLINE void operator()(const uint8_t* in, uint8_t* out, ptrdiff_t lane) const {
      store_as<uint8_t>(hn::Xor(load_vector(D(), in, lane), hn::Set(D(), kInputOffset)), out, lane);
    }
  };
  static void im2col(const Block& block, int32_t /*zero_point*/) {
    for_each_vector<Flip, uint8_t>(block, 0);
  }
};

template <class T>
using WeightOf = typename portable::Weighted<T>::Weight;

template <class T>
struct Im2col {
  using Operand = typename Arithmetic<T>::Operand;
  template <class D>
  struct On {
    hn::Vec<D> zero_point;
    explicit On(int32_t zero) : zero_point(hn::Set(D(), static_cast<Operand>(zero))) {}
    HWY_INLINE void operator()(const uint8_t* in, uint8_t* out, ptrdiff_t lane) const {
      const auto x = load_as<T>(D(), in, lane);
      store_as<Operand>(kSame<T, float> ? x : hn::Sub(x, zero_point), out, lane);
    }
  };
  static void im2col(const Block& block, int32_t zero_point) {
    for_each_vector<On, Operand>(block, 0, zero_point);
  }
};

// ---- Weights in place: dot products of two pixels with four channels. ----

template <class T>
HWY_INLINE void finish_four(const Matmul& m, int32_t pixel, int32_t channel,
                            hn::Vec128<typename Arithmetic<T>::Sum> sums) {
  using Sum = typename Arithmetic<T>::Sum;
  using D = hn::Full128<Sum>;
  uint8_t* out = m.out + pixel * m.out_step;
  if (channel + 4 > m.channel_count || (kSame<T, int16_t> && !m.channels.shrinks)) {
    Sum each[4];
    hn::StoreU(sums, D(), each);
    for (int32_t c = channel; c < min(channel + 4, m.channel_count); ++c) {
      portable::store_products<T>(m.channels, m.raw_sums, out, c, each[c - channel]);
    }
    return;
  }
  if (m.channels.bias != nullptr) sums = hn::Add(sums, load_vector(D(), m.channels.bias, channel));
  if (m.raw_sums) return store_as<Sum>(sums, out, channel);
  if constexpr (kSame<T, float>) {
    store_as<T>(Clamp<D>(m.channels.limits)(sums), out, channel);
  } else {
    const ToQuantized<D> quantize(m.channels.zero_point, m.channels.limits);
    const auto rescale = Rescale<D>::of(m.channels, channel);
    const bool once = kSame<T, int16_t> && m.channels.rounds_once;
    store_as<T>(quantize(once ? rescale.once(sums) : rescale(sums)), out, channel);
  }
}

template <class T, int32_t kPixels, int32_t kCount>
HWY_INLINE void multiply_rows(const Matmul& m, int32_t pixel) {
  using A = Arithmetic<T>;
  const Tag<typename A::Operand, kCount> d;
  const hn::Repartition<typename A::Sum, decltype(d)> sum_tag;
  const uint8_t* patches = m.patches + pixel * m.patch_step;
  const ptrdiff_t whole = m.depth - m.depth % kCount;
  const ptrdiff_t last = m.depth - kCount;
  const auto repeated = hn::FirstN(d, whole - last);  // In a last vector that overlaps.
  for (int32_t channel = 0; channel < m.channel_count; channel += 4) {
    const uint8_t* weights[4];
    hn::Vec<decltype(sum_tag)> sums[kPixels][4];
    for (int32_t c = 0; c < 4; ++c) {
      weights[c] = m.weights + min(channel + c, m.channel_count - 1) * m.weight_step;
      for (auto& row : sums) row[c] = hn::Zero(sum_tag);
    }
    for (ptrdiff_t k = 0; k < whole; k += kCount) {
      for (int32_t c = 0; c < 4; ++c) {
        const auto w = load_as<WeightOf<T>>(d, weights[c], k);
        for (int32_t p = 0; p < kPixels; ++p) {
          sums[p][c] =
              A::multiply_add(sums[p][c], w, load_vector(d, patches + p * m.patch_step, k));
        }
      }
    }
    for (int32_t c = 0; c < 4 && whole < m.depth; ++c) {
      const auto w = hn::IfThenZeroElse(repeated, load_as<WeightOf<T>>(d, weights[c], last));
      for (int32_t p = 0; p < kPixels; ++p) {
        const auto x =
            hn::IfThenZeroElse(repeated, load_vector(d, patches + p * m.patch_step, last));
        sums[p][c] = A::multiply_add(sums[p][c], w, x);
      }
    }
    for (int32_t p = 0; p < kPixels; ++p) {
      finish_four<T>(m, pixel + p, channel, reduce_four<Adding>(sums[p]));
    }
  }
}

// Too shallow for the narrowest vector.
template <class T>
void multiply_scalars(const Matmul& m) {
  using A = Arithmetic<T>;
  for (int32_t pixel = 0; pixel < m.pixels; ++pixel) {
    for (int32_t c = 0; c < m.channel_count; ++c) {
      typename A::Sum sum = 0;
      for (int32_t k = 0; k < m.depth; ++k) {
        sum += load<typename A::Operand>(m.patches + pixel * m.patch_step, k) *
               load<WeightOf<T>>(m.weights + c * m.weight_step, k);
      }
      portable::store_products<T>(m.channels, m.raw_sums, m.out + pixel * m.out_step, c, sum);
    }
  }
}

template <class T, int32_t kCount = kFull<typename Arithmetic<T>::Operand>>
void multiply_in_place(const Matmul& job) {
  if (job.depth < kCount) {
    if constexpr (kCount * sizeof(typename Arithmetic<T>::Operand) > 16) {
      return multiply_in_place<T, kCount / 2>(job);
    }
    return multiply_scalars<T>(job);
  }
  const Matmul m = job;  // A local copy, which stores through byte pointers can't alias.
  int32_t pixel = 0;
  for (; pixel + 2 <= m.pixels; pixel += 2) multiply_rows<T, 2, kCount>(m, pixel);
  if (pixel < m.pixels) multiply_rows<T, 1, kCount>(m, pixel);
}

void multiply_int16(const Matmul& m) {
  if (m.channels.wide) return portable::multiply_wide(m, multiply_in_place<int16_t>);
  multiply_in_place<int16_t>(m);
}

// ---- Packed weights: each 4 bytes of a patch are broadcast against kVectors of channels. ----

constexpr int32_t kSecondLevelCacheBytes = 256 * 1024;  // Of the smallest hosts.

template <class A, int32_t kVectors, class Weight = typename A::Operand>
struct Packed {
  using T = typename A::Element;
  using Sum = typename A::Sum;
  using D = Tag<Sum>;
  using V = hn::Vec<D>;
  static constexpr bool kQuantized = !kSame<T, float>;
  static constexpr bool kDots = kSame<A, DotArithmetic>;
  static constexpr int32_t kChannels = kVectors * kFull<Sum>;
  static constexpr int32_t kGroup = 4 / kBytes<typename A::Operand>;  // Of depth, in one lane.
  // Enough sums to hide the multiply's latency, and few enough to stay in registers.
  static constexpr int32_t kPixels = kVectors == 1          ? 8
                                     : kVectors == 4        ? 2
                                     : kQuantized && !kDots ? 4
                                                            : 6;
  static constexpr int32_t kGroupBytes = kGroup * kChannels * kBytes<Weight>;
  static_assert(kChannels <= kMaxPanelChannels);
  // After the weights come a row of biases and, if quantised, the four rows of a Rescale.
  static constexpr int32_t kExtraBytes = (kQuantized ? 5 : 1) * kChannels * 4;

  // Narrowing two vectors into one shuffles their lanes, so channels are packed in the order that
  // this undoes.
  static void order_lanes(int16_t (&lane_of_channel)[kChannels]) {
    for (int16_t i = 0; i < kChannels; ++i) lane_of_channel[i] = i;
    const Tag<int16_t> narrow;
    for (int32_t first = 0; kQuantized && first + 2 * kFull<Sum> <= kChannels;
         first += 2 * kFull<Sum>) {
      const Tag<int32_t> d;
      hn::StoreU(hn::ReorderDemote2To(narrow, hn::Iota(d, first), hn::Iota(d, first + kFull<Sum>)),
                 narrow, lane_of_channel + first);
    }
  }

  static void pack(const Matmul& from, uint8_t* panel) {
    const int32_t weight_bytes = divide_up(from.depth, kGroup) * kGroupBytes;
    memset(panel, 0, weight_bytes + kExtraBytes);
    uint8_t* extra = panel + weight_bytes;
    int16_t lanes[kChannels];
    order_lanes(lanes);
    for (int32_t channel = 0; channel < from.channel_count; ++channel) {
      const int32_t lane = lanes[channel];
      auto bias = portable::bias_of<Sum>(from.channels, channel);
      for (int32_t k = 0; k < from.depth; ++k) {
        const T weight = load<T>(from.weights + channel * from.weight_step, k);
        store(panel, (k / kGroup * kChannels + lane) * kGroup + k % kGroup,
              static_cast<Weight>(weight));
        if constexpr (kDots) {
          bias = wrapping_add(bias, -weight * (from.channels.input_zero_point + A::kInputOffset));
        }
      }
      store(extra, lane, bias);
      if constexpr (kQuantized) {
        const auto rescale = Rescale<Tag<int32_t, 1>>::of(from.channels.multiplier(channel));
        store(extra, 1 * kChannels + lane, hn::GetLane(rescale.value));
        store(extra, 2 * kChannels + lane, hn::GetLane(rescale.left));
        store(extra, 3 * kChannels + lane, hn::GetLane(rescale.right));
        store(extra, 4 * kChannels + lane, hn::GetLane(rescale.half));
      }
    }
  }

  // What the blocks need of a Matmul, in a local that stores can't alias.
  struct Shared {
    int32_t depth;
    int32_t patch_step;
    int32_t zero_point;
    ClampRange clamp_range;
    Runs runs;
    bool rectifies;
  };

  static HWY_INLINE Rescale<D> rescale_of(const uint8_t* extra, int32_t vector) {
    const uint8_t* row = extra + vector * sizeof(V);
    return {load_vector(D(), row, 1 * kChannels), load_vector(D(), row, 2 * kChannels),
            load_vector(D(), row, 3 * kChannels), load_vector(D(), row, 4 * kChannels)};
  }

  template <class Scale, int32_t kRows>
  static HWY_INLINE void requantize(const V (&sums)[kRows][kVectors], const uint8_t* extra,
                                    const Shared& c, uint8_t* out, ptrdiff_t out_step) {
    for (int32_t v = 0; v < kVectors; v += 2) {
      const Scale first(rescale_of(extra, v));
      if constexpr (kVectors == 1) {
        const ToQuantized<D> quantize(c.zero_point, c.clamp_range);
        for (int32_t p = 0; p < kRows; ++p)
          store_as<T>(quantize(first(sums[p][0])), out + p * out_step);
      } else {
        using Narrow = Tag<int16_t>;
        const Scale second(rescale_of(extra, v + 1));
        const ToQuantized<Narrow> quantize(c.zero_point, c.clamp_range);
        for (int32_t p = 0; p < kRows; ++p) {
          const auto both =
              hn::ReorderDemote2To(Narrow(), first(sums[p][v]), second(sums[p][v + 1]));
          store_as<T>(quantize(both), out + p * out_step, v * kFull<Sum>);
        }
      }
    }
  }

  template <int32_t kRows>
  static HWY_INLINE void finish(const V (&sums)[kRows][kVectors], const uint8_t* extra,
                                const Shared& c, uint8_t* out, ptrdiff_t out_step) {
    if constexpr (!kQuantized) {
      for (int32_t p = 0; p < kRows; ++p) {
        for (int32_t v = 0; v < kVectors; ++v) {
          store_as<T>(Clamp<D>(c.clamp_range)(sums[p][v]), out + p * out_step, v * kFull<Sum>);
        }
      }
    } else if (c.rectifies) {
      requantize<RectifiedRescale<D>>(sums, extra, c, out, out_step);
    } else {
      requantize<Rescale<D>>(sums, extra, c, out, out_step);
    }
  }

  // kRows pixels against one panel, all of whose channels are written.
  template <int32_t kRows>
  static HWY_INLINE void multiply_block(const Shared& m, const uint8_t* patches,
                                        const uint8_t* panel, uint8_t* out, ptrdiff_t out_step) {
    const Tag<typename A::Operand> operands;
    const ptrdiff_t groups = (m.depth + kGroup - 1) / kGroup;
    const ptrdiff_t patch_step = m.patch_step;
    const uint8_t* extra = panel + groups * kGroupBytes;
    V sums[kRows][kVectors];
    for (auto& row : sums) {
      for (int32_t v = 0; v < kVectors; ++v) row[v] = load_vector(D(), extra, v * kFull<Sum>);
    }
    // Only floats come in several runs, and their groups are single elements.
    const ptrdiff_t run_bytes = (kQuantized ? groups : m.runs.length) * kGroupBytes;
    for (ptrdiff_t run = 0; run < (kQuantized ? 1 : m.runs.count); ++run) {
      const uint8_t* in = patches + run * m.runs.step;
      const uint8_t* weights = panel + (m.runs.first + run * m.runs.depth_step) * kGroupBytes;
      for (const uint8_t* const end = weights + run_bytes; weights != end;
           weights += kGroupBytes, in += 4) {
        hn::Vec<decltype(operands)> w[kVectors];
        for (int32_t v = 0; v < kVectors; ++v)
          w[v] = load_as<Weight>(operands, weights, v * kGroup * kFull<Sum>);
        for (int32_t p = 0; p < kRows; ++p) {
          const auto x = hn::BitCast(operands, hn::Set(D(), load<Sum>(in + p * patch_step)));
          for (int32_t v = 0; v < kVectors; ++v) sums[p][v] = A::multiply_add(sums[p][v], x, w[v]);
        }
      }
    }
    finish(sums, extra, m, out, out_step);
  }

  // Any number of pixels against one panel. A small block waits for its own sums, so the last two
  // share what is left.
  template <int32_t kRows = kPixels>
  static HWY_NOINLINE void multiply_panel(const Shared& job, int32_t pixels, const uint8_t* patches,
                                          const uint8_t* panel, uint8_t* out, ptrdiff_t out_step) {
    const Shared m = job;
    ptrdiff_t p = 0;
    for (; pixels - p == kRows || pixels - p >= 2 * kRows - 1; p += kRows) {
      multiply_block<kRows>(m, patches + p * m.patch_step, panel, out + p * out_step, out_step);
    }
    if constexpr (kRows > 1) {
      if (p == pixels) return;
      multiply_panel<kRows - 1>(job, pixels - p, patches + p * m.patch_step, panel,
                                out + p * out_step, out_step);
    }
  }

  static void multiply(const Matmul& m) { multiply_runs(m, {1, m.depth, 0, 0, 0}); }

  static void multiply_runs(const Matmul& m, const Runs& runs) {
    const Shared shared{
        m.depth,           m.patch_step, m.channels.zero_point,
        m.channels.limits, runs,         RectifiedRescale<Tag<int32_t>>::suits(m.channels)};
    const uint8_t* panel = m.weights;
    for (int32_t first = -m.skip; first < m.channel_count; first += kChannels) {
      const int32_t begin = max(first, 0);
      const int32_t count = min(first + kChannels, m.channel_count) - begin;
      uint8_t* out = m.out + begin * kBytes<T>;
      if (count == kChannels) multiply_panel(shared, m.pixels, m.patches, panel, out, m.out_step);
      // Part of a panel goes by way of the stack.
      for (int32_t pixel = 0; pixel < m.pixels && count < kChannels; pixel += 2 * kPixels) {
        T whole[2 * kPixels][kChannels];
        const int32_t pixels = min(2 * kPixels, m.pixels - pixel);
        multiply_panel(shared, pixels, m.patches + pixel * m.patch_step, panel,
                       reinterpret_cast<uint8_t*>(whole), sizeof whole[0]);
        portable::copy_pixels(
            {reinterpret_cast<const uint8_t*>(&whole[0][begin - first]), out + pixel * m.out_step,
             1, pixels, count, 0, sizeof whole[0], 0, m.out_step},
            count * kBytes<T>);
      }
      panel += m.weight_step;
    }
  }

  static constexpr MatmulLoops loops() {
    MatmulLoops loops{multiply, Im2col<T>::im2col, kLaneOf<typename A::Operand>, kGroup,
                      kPixels,  kChannels,         kChannels * kBytes<Weight>,   kExtraBytes,
                      pack};
    loops.cached_bytes = kSecondLevelCacheBytes;
    if constexpr (!kQuantized) loops.multiply_runs = multiply_runs;
    if constexpr (kDots) {
      loops.gather = A::im2col;
    }
    return loops;
  }
};

template <class A, int32_t kVectors, class Weight = typename A::Operand>
constexpr MatmulLoops kPacked = Packed<A, kVectors, Weight>::loops();

// Null if the weights are better left in place.
template <class A>
const MatmulLoops* packed_loops_for(const MatmulKind& kind) {
  if (!kind.may_pack) return nullptr;
  if (kind.pixels < 3) {
    // Reading the weights takes most of the time here, so they aren't widened, and a partly filled
    // panel would waste bandwidth.
    using Narrow = Select<kSame<A, DotArithmetic>, DotInput, typename A::Element>;
    if (kind.channels >= Packed<A, 4, Narrow>::kChannels) return &kPacked<A, 4, Narrow>;
    if (kind.depth > 32) return nullptr;
  }
  return kind.channels <= kFull<float> ? &kPacked<A, 1> : &kPacked<A, 2>;
}

template <class T>
const MatmulLoops* loops_for(const MatmulKind& kind) {
  static constexpr MatmulLoops kInPlace{multiply_in_place<T>, Im2col<T>::im2col,
                                        kLaneOf<typename Arithmetic<T>::Operand>, 1, 2};
  const MatmulLoops* const packed = packed_loops_for<Arithmetic<T>>(kind);
  return packed != nullptr ? packed : &kInPlace;
}

}  // namespace

Offer<MatmulLoops> select_matmul(const MatmulKind& kind) {
  static constexpr MatmulLoops kInt16{multiply_int16, Im2col<int16_t>::im2col, Lane::kI16, 1, 2};
  if (kind.int16_weights) return {nullptr, "the vector micro-kernel takes no int16 weights"};
  if (kind.element == Lane::kI16) return {&kInt16};
  return {kind.element == Lane::kF32 ? loops_for<float>(kind) : loops_for<int8_t>(kind)};
}

Offer<MatmulLoops> select_matmul_with_dot_products(const MatmulKind& kind) {
  if constexpr (kMayHaveDotProducts) {
    const MatmulLoops* const packed = packed_loops_for<DotArithmetic>(kind);
    if (kind.element == Lane::kI8 && packed != nullptr) return {packed};
  }
  return select_matmul(kind);
}

}  // namespace tarn::highway::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif  // TARN_HAS_VECTORS
#endif  // TARN_WITH_HIGHWAY

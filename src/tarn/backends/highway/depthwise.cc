// Vector depthwise convolution. Each vector of channels sets its weights up once, for all pixels.
#if TARN_WITH_HIGHWAY
#include "tarn/backends/highway/config.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tarn/backends/highway/depthwise.cc"
#include <hwy/foreach_target.h>

#include "tarn/backends/highway/dot_products-inl.h"
#include "tarn/backends/highway/vectors-inl.h"
#include "tarn/backends/portable/depthwise.h"

#if TARN_HAS_VECTORS
HWY_BEFORE_NAMESPACE();
namespace tarn::highway::HWY_NAMESPACE {
namespace {

// This bounds the stack that the paired weights of an int8 filter take.
constexpr int32_t kMaxTaps = 128;

// Where the lanes of a vector find their inputs.
enum class Spread : uint8_t { kOwnChannel, kOneChannel, kAnyChannels };

template <class T, int32_t kCount, Spread kSpread>
class Inputs {
 public:
  using D = Tag<T, kCount>;

  HWY_INLINE Inputs(const Depthwise& d, int32_t lane) {
    for (int32_t i = 0; i < (kSpread == Spread::kAnyChannels ? kCount : 1); ++i) {
      channels_[i] =
          kSpread == Spread::kOwnChannel ? lane : (d.phase + lane + i) / d.depth_multiplier;
    }
  }

  HWY_INLINE hn::Vec<D> operator()(const uint8_t* pixel) const {
    if constexpr (kSpread == Spread::kOwnChannel) return load_vector(D(), pixel, channels_[0]);
    if constexpr (kSpread == Spread::kOneChannel) return hn::Set(D(), load<T>(pixel, channels_[0]));
    T values[kCount];
    for (int32_t i = 0; i < kCount; ++i) values[i] = load<T>(pixel, channels_[i]);
    return hn::LoadU(D(), values);
  }

 private:
  int32_t channels_[kCount] = {};
};

// int16 lanes a[0], b[0], a[1], b[1] and so on.
template <class V>
HWY_INLINE auto paired(V a, V b) {
  constexpr int32_t kCount = kLanes<hn::DFromV<V>>;
  const Tag<int8_t, 2 * kCount> both;
  const Tag<int16_t, 2 * kCount> wide;
  if constexpr (kCount == 16) {
    const hn::Full128<int8_t> d;
    return hn::PromoteTo(
        wide, hn::Combine(both, hn::InterleaveUpper(d, a, b), hn::InterleaveLower(d, a, b)));
  } else {
#if HWY_ARCH_X86
    using Both = hn::Vec<decltype(both)>;  // The same register, whose upper half goes unused.
    return hn::PromoteTo(wide, hn::InterleaveLower(both, Both{a.raw}, Both{b.raw}));
#else
    return hn::PromoteTo(
        wide, hn::InterleaveLower(both, hn::Combine(both, a, a), hn::Combine(both, b, b)));
#endif
  }
}

// int8 taps go in pairs, for one multiply-add each. kPairs is 0 if their number isn't fixed.
template <int32_t kCount, Spread kSpread, int32_t kPairs>
void convolve_vector(const Depthwise& job, int32_t lane, int8_t /*type*/) {
  using D = Tag<int32_t, kCount>;
  constexpr int32_t kRoom = kPairs != 0 ? kPairs : kMaxTaps / 2;
  const Block b = job;
  const Tag<int8_t, kCount> bytes;
  const Tag<int16_t, 2 * kCount> operands;
  const int32_t pairs = kPairs != 0 ? kPairs : (job.tap_count + 1) / 2;

  // Inputs keep their zero point, and the bias makes up for it.
  const Channels& channels = job.channels;
  auto bias = channels.bias == nullptr ? hn::Zero(D()) : load_vector(D(), channels.bias, lane);
  const auto minus_zero_point = hn::Set(operands, static_cast<int16_t>(-channels.input_zero_point));
  hn::Vec<decltype(operands)> weights[kRoom];
  ptrdiff_t offsets[kRoom][2];
  for (int32_t i = 0; i < pairs; ++i) {
    const bool odd_one = 2 * i + 1 == job.tap_count;
    const Tap first = job.taps[2 * i];
    const Tap second = odd_one ? first : job.taps[2 * i + 1];
    weights[i] =
        paired(load_vector(bytes, job.weights + first.weight, lane),
               odd_one ? hn::Zero(bytes) : load_vector(bytes, job.weights + second.weight, lane));
    bias = add_pair_products(bias, weights[i], minus_zero_point);
    offsets[i][0] = first.input;
    offsets[i][1] = second.input;
  }

  const Inputs<int8_t, kCount, kSpread> inputs(job, lane);
  const auto rescale = Rescale<D>::of(channels, lane);
  const ToQuantized<D> quantize(channels.zero_point, channels.limits);
  for (int32_t row = 0; row < b.rows; ++row) {
    for (ptrdiff_t pixel = 0; pixel < b.pixels; ++pixel) {
      const uint8_t* in = b.in + row * b.in_row_step + pixel * b.in_pixel_step;
      auto sum = bias;
      for (int32_t i = 0; i < pairs; ++i) {
        const auto x = paired(inputs(in + offsets[i][0]), inputs(in + offsets[i][1]));
        sum = add_pair_products(sum, x, weights[i]);
      }
      store_as<int8_t>(quantize(rescale(sum)),
                       b.out + row * b.out_row_step + pixel * b.out_pixel_step, lane);
    }
  }
}

template <int32_t kCount, Spread kSpread, int32_t kPairs>
void convolve_vector(const Depthwise& job, int32_t lane, int16_t /*type*/) {
  using D = Tag<int32_t, kCount>;
  const Depthwise d = job;
  const Channels& channels = d.channels;
  const bool usual = channels.shrinks && !channels.wide;
  const bool adds_bias = usual && channels.bias != nullptr;
  const auto bias = adds_bias ? load_vector(D(), channels.bias, lane) : hn::Zero(D());
  const Inputs<int16_t, kCount, kSpread> inputs(d, lane);
  const auto rescale = Rescale<D>::of(channels, lane);
  const ToQuantized<D> quantize(0, channels.limits);
  for (int32_t row = 0; row < d.rows; ++row) {
    for (ptrdiff_t pixel = 0; pixel < d.pixels; ++pixel) {
      const uint8_t* in = d.in + row * d.in_row_step + pixel * d.in_pixel_step;
      uint8_t* out = d.out + row * d.out_row_step + pixel * d.out_pixel_step;
      auto sum = bias;
      for (int32_t t = 0; t < d.tap_count; ++t) {
        sum = hn::Add(sum, hn::Mul(hn::PromoteTo(D(), inputs(in + d.taps[t].input)),
                                   load_as<int8_t>(D(), d.weights + d.taps[t].weight, lane)));
      }
      if (usual) {
        store_as<int16_t>(quantize(channels.rounds_once ? rescale.once(sum) : rescale(sum)), out,
                          lane);
        continue;
      }
      int32_t each[kCount];
      hn::StoreU(sum, D(), each);
      for (int32_t i = 0; i < kCount; ++i) {
        portable::store_products<int16_t>(channels, false, out, lane + i, each[i]);
      }
    }
  }
}

template <int32_t kCount, Spread kSpread, int32_t kPairs>
void convolve_vector(const Depthwise& job, int32_t lane, float /*type*/) {
  using D = Tag<float, kCount>;
  Depthwise d = job;
  // The blocks at an image's sides are one pixel wide.
  if (d.pixels < 4 && d.rows > d.pixels) {
    swap(d.rows, d.pixels);
    swap(d.in_row_step, d.in_pixel_step);
    swap(d.out_row_step, d.out_pixel_step);
  }
  const auto bias =
      d.channels.bias == nullptr ? hn::Zero(D()) : load_vector(D(), d.channels.bias, lane);
  const Inputs<float, kCount, kSpread> inputs(d, lane);
  const Clamp<D> clamp(d.channels.limits);
  const uint8_t* weights = d.weights + lane * kBytes<float>;
  for (int32_t row = 0; row < d.rows; ++row) {
    const uint8_t* in = d.in + row * d.in_row_step;
    uint8_t* out = d.out + row * d.out_row_step;
    // Four pixels share each weight. Past the end of the row they repeat its last.
    for (int32_t first = 0; first < d.pixels; first += 4) {
      ptrdiff_t pixels[4];
      hn::Vec<D> sums[4];
      for (int32_t p = 0; p < 4; ++p) {
        pixels[p] = min(first + p, d.pixels - 1);
        sums[p] = bias;
      }
      for (int32_t t = 0; t < d.tap_count; ++t) {
        const auto w = load_vector(D(), weights + d.taps[t].weight);
        for (int32_t p = 0; p < 4; ++p) {
          sums[p] =
              hn::MulAdd(inputs(in + pixels[p] * d.in_pixel_step + d.taps[t].input), w, sums[p]);
        }
      }
      for (int32_t p = 0; p < 4; ++p)
        store_as<float>(clamp(sums[p]), out + pixels[p] * d.out_pixel_step, lane);
    }
  }
}

template <class T, int32_t kCount>
HWY_INLINE void convolve_at(const Depthwise& d, int32_t lane) {
  if (d.depth_multiplier != 1) {
    const bool one_channel = (d.phase + lane) % d.depth_multiplier + kCount <= d.depth_multiplier;
    return one_channel ? convolve_vector<kCount, Spread::kOneChannel, 0>(d, lane, T{})
                       : convolve_vector<kCount, Spread::kAnyChannels, 0>(d, lane, T{});
  }
  // A 3x3 filter has 9 taps inside, 6 at an edge and 4 in a corner.
  if constexpr (kSame<T, int8_t>) {
    const int32_t pairs = (d.tap_count + 1) / 2;
    if (pairs == 5) return convolve_vector<kCount, Spread::kOwnChannel, 5>(d, lane, T{});
    if (pairs == 3) return convolve_vector<kCount, Spread::kOwnChannel, 3>(d, lane, T{});
    if (pairs == 2) return convolve_vector<kCount, Spread::kOwnChannel, 2>(d, lane, T{});
  }
  convolve_vector<kCount, Spread::kOwnChannel, 0>(d, lane, T{});
}

template <class T, int32_t kCount = kFull<float>>
void convolve(const Depthwise& d) {
  if (d.lanes >= kCount) {
    for (int32_t lane = 0; lane < d.lanes; lane += kCount) {
      convolve_at<T, kCount>(d, min(lane, d.lanes - kCount));
    }
  } else if constexpr (kCount > 4) {
    convolve<T, kCount / 2>(d);
  } else {
    for (int32_t lane = 0; lane < d.lanes; ++lane) portable::convolve_lane<T>(d, lane);
  }
}

// ---- 3x3 windows by dot products. A lane holds one channel of a column's three rows, and that
// serves each of the windows that slide over it. ----

// How many columns the window moves for each pixel. 0 unless the taps are three alike columns.
int32_t stride_in_columns(const Depthwise& d) {
  if (d.tap_count != 9 || d.depth_multiplier != 1) return 0;
  const int32_t step = d.taps[3].input - d.taps[0].input;
  for (int32_t i = 0; i < 6; ++i) {
    if (d.taps[i + 3].input - d.taps[i].input != step) return 0;
  }
  return d.in_pixel_step == step ? 1 : d.in_pixel_step == int64_t{2} * step ? 2 : 0;
}

template <int32_t kStride, class Scale>
void slide_vector(const Depthwise& job, int32_t lane) {
  using D = Tag<int32_t>;
  const Tag<DotInput> bytes;
  const auto column_of = [&](const uint8_t* top, ptrdiff_t second, ptrdiff_t third) {
    const auto low =
        hn::Or(load_as<uint8_t>(D(), top), hn::ShiftLeft<8>(load_as<uint8_t>(D(), top + second)));
    return hn::BitCast(bytes, hn::Or(low, hn::ShiftLeft<16>(load_as<uint8_t>(D(), top + third))));
  };
  // Flipping the sign bit makes an input unsigned, where it must be. The bias makes up for that,
  // and for the zero point.
  const auto flip = hn::Set(bytes, kSame<DotInput, uint8_t> ? 128 : 0);
  const Channels& channels = job.channels;
  const auto zero_point =
      hn::Xor(hn::Set(bytes, static_cast<DotInput>(channels.input_zero_point)), flip);
  auto bias = channels.bias == nullptr ? hn::Zero(D()) : load_vector(D(), channels.bias, lane);
  hn::Vec<decltype(bytes)> weights[3];
  for (int32_t i = 0; i < 3; ++i) {
    const Tap* const taps = job.taps + 3 * i;
    weights[i] = column_of(job.weights + taps[0].weight + lane, taps[1].weight - taps[0].weight,
                           taps[2].weight - taps[0].weight);
    bias = hn::Sub(bias, add_dot_products(hn::Zero(D()), zero_point, weights[i]));
  }

  const Block b = job;
  const ptrdiff_t second = job.taps[1].input - job.taps[0].input;
  const ptrdiff_t third = job.taps[2].input - job.taps[0].input;
  const ptrdiff_t step = b.in_pixel_step / kStride;
  const uint8_t* const corner = b.in + job.taps[0].input + lane;
  const Scale rescale(Rescale<D>::of(channels, lane));
  const ToQuantized<D> quantize(channels.zero_point, channels.limits);
  for (int32_t row = 0; row < b.rows; ++row) {
    const uint8_t* const in = corner + row * b.in_row_step;
    uint8_t* const out = b.out + row * b.out_row_step;
    const auto column = [&](ptrdiff_t x) {
      return hn::Xor(column_of(in + x * step, second, third), flip);
    };
    auto left = column(0);
    auto middle = kStride == 1 ? column(1) : left;
    for (ptrdiff_t pixel = 0; pixel < b.pixels; ++pixel) {
      if (kStride == 2) middle = column(2 * pixel + 1);
      const auto right = column(kStride * pixel + 2);
      auto sum = add_dot_products(bias, left, weights[0]);
      sum = add_dot_products(add_dot_products(sum, middle, weights[1]), right, weights[2]);
      store_as<int8_t>(quantize(rescale(sum)), out + pixel * b.out_pixel_step, lane);
      left = kStride == 1 ? middle : right;
      middle = right;
    }
  }
}

template <int32_t kCount = kFull<int32_t>>
void convolve_with_dot_products(const Depthwise& d) {
  const int32_t stride = d.lanes >= kCount && d.pixels > 0 ? stride_in_columns(d) : 0;
  if (stride == 0) return convolve<int8_t>(d);
  using Rectified = RectifiedRescale<Tag<int32_t>>;
  using General = Rescale<Tag<int32_t>>;
  const auto slide = Rectified::suits(d.channels)
                         ? (stride == 1 ? slide_vector<1, Rectified> : slide_vector<2, Rectified>)
                         : (stride == 1 ? slide_vector<1, General> : slide_vector<2, General>);
  for (int32_t lane = 0; lane < d.lanes; lane += kCount) slide(d, min(lane, d.lanes - kCount));
}

template <class T>
constexpr DepthwiseLoop kLoop{convolve<T>};

}  // namespace

Offer<DepthwiseLoop> select_depthwise(const DepthwiseKind& kind) {
  if (kind.element == Lane::kF32) return {&kLoop<float>};
  if (kind.taps > kMaxTaps)
    return {nullptr, "the vector micro-kernel takes filters of up to 128 taps"};
  return {kind.element == Lane::kI16 ? &kLoop<int16_t> : &kLoop<int8_t>};
}

Offer<DepthwiseLoop> select_depthwise_with_dot_products(const DepthwiseKind& kind) {
  if constexpr (kMayHaveDotProducts) {
    static constexpr DepthwiseLoop kWithDotProducts{convolve_with_dot_products<>};
    if (kind.element == Lane::kI8 && kind.taps == 9) return {&kWithDotProducts};
  }
  return select_depthwise(kind);
}

}  // namespace tarn::highway::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif  // TARN_HAS_VECTORS
#endif  // TARN_WITH_HIGHWAY

#include "tarn/base/no_fusing.h"
//
#include "tarn/kernels/movement/resize.h"

#include "tarn/backends/helium/detect.h"
#include "tarn/base/exact_float.h"
#include "tarn/base/fixed_point.h"

#if TARN_HAS_HELIUM
#include "tarn/backends/helium/bilinear.h"
#endif

namespace tarn {
namespace {

constexpr int32_t kFractionBits = 10;
constexpr int32_t kOne = 1 << kFractionBits;

const ResizeParams& params_of(const void* params) {
  return *static_cast<const ResizeParams*>(params);
}

// As in TFLM, and for the types that it lacks, LiteRT.
constexpr bool blends_in_integers(Type type) { return type == Type::kInt8 || type == Type::kInt16; }

// The input positions on both sides of an output's, and the higher one's weight.
struct Sample {
  int32_t low;
  int32_t high;
  int32_t weight;
};

// How far apart the outputs are in the input: `input` over `output`.
ResizeAxis spacing_of(const ResizeParams& p, ResizeAxis axis) {
  return p.align_corners && axis.output > 1 ? ResizeAxis{axis.input - 1, axis.output - 1} : axis;
}

// Output i is at (i * step + start) / unit. Plans rest on this, so it has no floats.
class LinearSampler {
 public:
  LinearSampler(const ResizeParams& p, ResizeAxis axis) : last_(axis.input - 1) {
    const ResizeAxis spacing = spacing_of(p, axis);
    if (!blends_in_integers(p.type)) {
      unit_ = 2 * spacing.output;
      step_ = 2 * int64_t{spacing.input};
    } else {
      step_ = (int64_t{spacing.input} * kOne + spacing.output / 2) / spacing.output;
    }
    if (p.half_pixel_centers) start_ = step_ / 2 - unit_ / 2;
  }

  int32_t unit() const { return unit_; }

  Sample operator()(int32_t i) const {
    const int64_t position = max<int64_t>(i * step_ + start_, 0);
    // A small core divides 64 bits in software.
    const int64_t low =
        position <= INT32_MAX ? static_cast<int32_t>(position) / unit_ : position / unit_;
    if (low >= last_) return {last_, last_, 0};
    const auto weight = static_cast<int32_t>(position - low * unit_);
    return {static_cast<int32_t>(low), static_cast<int32_t>(low) + (weight != 0 ? 1 : 0), weight};
  }

 private:
  int32_t last_;
  int32_t unit_ = kOne;
  int64_t step_;
  int64_t start_ = 0;
};

class NearestSampler {
 public:
  NearestSampler(const ResizeParams& p, ResizeAxis axis)
      : last_(axis.input - 1), offset_(p.half_pixel_centers ? 0.5F : 0), rounds_(p.align_corners) {
    const ResizeAxis spacing = spacing_of(p, axis);
    scale_ = Exact(static_cast<float>(spacing.input)) / spacing.output;
  }

  Sample operator()(int32_t i) const {
    const float position = (i + Exact(offset_)) * scale_;
    auto nearest = static_cast<int32_t>(position);
    if (rounds_ && position >= nearest + Exact(0.5F)) ++nearest;
    nearest = min(nearest, last_);
    return {nearest, nearest, 0};
  }

 private:
  int32_t last_;
  float offset_;
  float scale_;
  bool rounds_;
};

// Rows are numbered through all the batches.
template <class Sampler>
Sample sample_rows(const ResizeParams& p, const Sampler& sampler, int32_t row) {
  const Sample sample = sampler(row % p.y.output);
  const int32_t first = row / p.y.output * p.y.input;
  return {first + sample.low, first + sample.high, sample.weight};
}

Layout layout_of(const void* params) {
  const ResizeParams& p = params_of(params);
  Layout layout;
  layout.inputs[0] = {p.batches * p.y.input, p.x.input, p.channels};
  layout.output = {p.batches * p.y.output, p.x.output, p.channels};
  return layout;
}

template <class Sampler>
Region footprint_of(const void* params, int32_t /*input*/, const Work& work) {
  const ResizeParams& p = params_of(params);
  const Sampler y(p, p.y);
  const Sampler x(p, p.x);
  const Region& r = work.region;
  return {{sample_rows(p, y, r.rows.begin).low, sample_rows(p, y, r.rows.end - 1).high + 1},
          {x(r.columns.begin).low, x(r.columns.end - 1).high + 1},
          r.channels};
}

struct Corners {
  const uint8_t* top_left;
  const uint8_t* top_right;
  const uint8_t* bottom_left;
  const uint8_t* bottom_right;
};

// Calls write(corners, y weight, x weight, to) for each pixel, at the region's first channel. It
// samples a few columns at a time, and takes those through all the rows.
template <class Sampler, class Write>
TARN_INLINE void for_each_pixel(const ResizeParams& p, const Operands& operands, const Region& r,
                                Write write) {
  constexpr int32_t kColumns = 32;
  const Sampler y_sampler(p, p.y);
  const Sampler x_sampler(p, p.x);
  const View& input = operands.inputs[0];
  const int32_t out_stride = operands.output.column_stride;
  for (int32_t first = r.columns.begin; first < r.columns.end; first += kColumns) {
    Sample offsets[kColumns];  // Their positions are in bytes.
    const int32_t count = r.columns.piece(first, kColumns).size();
    for (int32_t i = 0; i < count; ++i) {
      const Sample x = x_sampler(first + i);
      offsets[i] = {(x.low - input.first_column) * input.column_stride,
                    (x.high - input.first_column) * input.column_stride, x.weight};
    }
    for (int32_t row = r.rows.begin; row < r.rows.end; ++row) {
      const Sample y = sample_rows(p, y_sampler, row);
      const uint8_t* const top = input.at(y.low, input.first_column, r.channels.begin);
      const uint8_t* const bottom = input.at(y.high, input.first_column, r.channels.begin);
      uint8_t* to = operands.output.at(row, first, r.channels.begin);
      TARN_ROLLED for (int32_t i = 0; i < count; ++i, to += out_stride) {
        const Sample x = offsets[i];
        write(Corners{top + x.low, top + x.high, bottom + x.low, bottom + x.high}, y.weight,
              x.weight, to);
      }
    }
  }
}

template <class T>
void blend(const ResizeParams& p, const Operands& operands, const Region& region) {
  constexpr bool kInIntegers = blends_in_integers(TypeOf<T>::kValue);
  using Weight = Select<kInIntegers, int32_t, Select<kIsFloat<T>, float, ExactFloat>>;
  using Sum = Select<kInIntegers && sizeof(T) == 2, int64_t, Weight>;
  const Weight one = kInIntegers ? kOne : 1;
  const auto step_along = [&](ResizeAxis axis) {
    // Opaque, or GCC may convert it with vcvtne, which binutils 2.40 can't assemble for Helium.
    return kInIntegers ? Weight(1)
                       : one / static_cast<Weight>(opaque(LinearSampler(p, axis).unit()));
  };
  const Weight y_step = step_along(p.y);
  const Weight x_step = step_along(p.x);
  const int32_t count = region.channels.size();
  for_each_pixel<LinearSampler>(
      p, operands, region,
      [=](Corners at, int32_t y_weight, int32_t x_weight, uint8_t* __restrict to) {
        const Weight y = static_cast<Weight>(y_weight) * y_step;
        const Weight x = static_cast<Weight>(x_weight) * x_step;
        const Weight weights[] = {(one - y) * (one - x), (one - y) * x, y * (one - x), y * x};
        int32_t c = 0;
#if TARN_HAS_HELIUM
        if constexpr (kSame<T, float> && !kSmallCode) {
          c = helium::blend_floats({at.top_left, at.top_right, at.bottom_left, at.bottom_right},
                                   weights, count, to);
        }
#endif
        for (; c < count; ++c) {
          Sum sum = load<T>(at.top_left, c) * Sum{weights[0]} +
                    load<T>(at.top_right, c) * Sum{weights[1]} +
                    load<T>(at.bottom_left, c) * Sum{weights[2]} +
                    load<T>(at.bottom_right, c) * Sum{weights[3]};
          if constexpr (kSame<T, uint8_t>) {
            sum = static_cast<float>(round_to_int(sum));
          } else if constexpr (kInIntegers) {
            // Halves round away from zero.
            sum = (sum + kOne * kOne / 2 - (sum < 0 ? 1 : 0)) >> (2 * kFractionBits);
          }
          store(to, c, static_cast<T>(sum));
        }
      });
}

Status run_bilinear(const void* params, const Operands& operands, const Work& work) {
  const ResizeParams& p = params_of(params);
  const auto is = [&](Type type) { return has_type(type) && p.type == type; };
  if (is(Type::kFloat32)) blend<float>(p, operands, work.region);
  if (is(Type::kInt8)) blend<int8_t>(p, operands, work.region);
  if (is(Type::kUint8)) blend<uint8_t>(p, operands, work.region);
  if (is(Type::kInt16)) blend<int16_t>(p, operands, work.region);
  return {};
}

Status run_nearest(const void* params, const Operands& operands, const Work& work) {
  const int32_t bytes = work.region.channels.size() * operands.output.element_bytes;
  // A size that is known here needs no call.
  const auto copy_each = [&](auto size_of_pixel) {
    for_each_pixel<NearestSampler>(params_of(params), operands, work.region,
                                   [=](Corners at, int32_t, int32_t, uint8_t* to) {
                                     __builtin_memcpy(to, at.top_left, size_of_pixel());
                                   });
  };
  if (!kSmallCode && bytes == 1) {
    copy_each([] { return 1; });
  } else if (!kSmallCode && bytes == 4) {
    copy_each([] { return 4; });
  } else {
    copy_each([bytes] { return bytes; });
  }
  return {};
}

}  // namespace

const Kernel kBilinearKernel{layout_of, footprint_of<LinearSampler>, run_bilinear};
const Kernel kNearestKernel{layout_of, footprint_of<NearestSampler>, run_nearest};

}  // namespace tarn

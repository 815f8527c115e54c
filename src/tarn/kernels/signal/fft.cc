#include "tarn/base/no_fusing.h"
//
#include "tarn/backends/portable/butterflies.h"
#include "tarn/base/exact_float.h"
#include "tarn/kernels/signal/fft.h"
#include "tarn/kernels/signal/twiddles.h"

namespace tarn {
namespace {

using portable::Complex;
using portable::for_each_butterfly;
using portable::Scalar;

// The radix of the pass that follows transforms of length `span`. Integer results depend on the
// order, so it is TFLM's: fives, threes, any two, then fours.
int32_t next_radix(int32_t span, int32_t points) {
  const int32_t rest = points / span;
  if (rest % 5 == 0) return 5;
  if (rest % 3 == 0) return 3;
  return floor_log2(rest) % 2 == 0 ? 4 : 2;
}

// For a complex transform of `points`.
template <class T>
struct Tables {
  Tables(const uint8_t* tables, int32_t points)
      : of_passes(reinterpret_cast<Complex<T>*>(const_cast<uint8_t*>(tables))),
        of_halves(of_passes + points),
        places(reinterpret_cast<uint16_t*>(of_halves + points / 2)) {}

  Complex<T>* twiddles(int32_t span) const { return of_passes + span - 1; }

  Complex<T>* of_passes;  // Each has [radix - 1][span].
  Complex<T>* of_halves;  // For bins 1 to points / 2.
  uint16_t* places;       // Where each input point must lie for the first pass.
};

// The angles are rounded as TFLM rounds them.
template <class T>
Complex<T> twiddle_at(double angle, bool inverse) {
  const UnitPoint point = unit_point(inverse ? angle : -angle);
  const auto element = [](double x) {
    if constexpr (kIsFloat<T>) {
      return static_cast<float>(x);
    } else {
      const double raised = 0.5 + highest<T>() * Exact(x);
      const auto truncated = static_cast<int32_t>(raised);
      return static_cast<T>(truncated > raised ? truncated - 1 : truncated);
    }
  };
  return {element(point.cosine), element(point.sine)};
}

template <class T>
void fill_tables(const FftParams& p, uint8_t* memory) {
  constexpr double kPi = 3.14159265358979323846;
  const int32_t points = p.length / 2;
  memset(memory, 0, p.table_bytes());
  const Tables<T> tables(memory, points);
  for (int32_t span = 1, radix = 0; span < points; span *= radix) {
    radix = next_radix(span, points);
    const int32_t stride = points / span / radix;
    for (int32_t i = 0; i < (radix - 1) * span; ++i) {
      const int32_t turns = (i / span + 1) * (i % span) * stride;
      tables.twiddles(span)[i] = twiddle_at<T>(Exact(2 * kPi) * turns / points, p.inverse);
    }
    // The first pass combines the inputs that lie furthest apart.
    for (int32_t i = 0; i < points; ++i) tables.places[i] += i / stride % radix * span;
  }
  for (int32_t bin = 1; bin <= points / 2; ++bin) {
    tables.of_halves[bin - 1] = twiddle_at<T>(kPi * (Exact<double>(bin) / points + 0.5), p.inverse);
  }
}

template <class T>
void combine_twos(const Butterflies& pass) {
  for_each_butterfly<T, 2>(pass, [](const Complex<T>* x, Complex<T>* out, int32_t span) {
    out[0] = x[0] + x[1];
    out[span] = x[0] - x[1];
  });
}

// A sine, with the sign that the direction gives it.
template <class T>
TARN_INLINE T directed(const Butterflies& pass, T sine) {
  return pass.inverse ? sine : static_cast<T>(-sine);
}

template <class T>
void combine_threes(const Butterflies& pass) {
  using S = Scalar<T>;
  constexpr T kSin120 = S::nearest(0.86602540378443864676);
  const T sine = directed(pass, kSin120);
  for_each_butterfly<T, 3>(pass, [=](const Complex<T>* x, Complex<T>* out, int32_t span) {
    const Complex<T> sum = x[1] + x[2];
    const Complex<T> along = x[0] - Complex<T>{S::half_sum(sum.re, 0), S::half_sum(sum.im, 0)};
    const Complex<T> across = ((x[1] - x[2]) * sine).times_i();
    out[0] = x[0] + sum;
    out[span] = along + across;
    out[2 * span] = along - across;
  });
}

template <class T>
void combine_fives(const Butterflies& pass) {
  using S = Scalar<T>;
  constexpr T kCos72 = S::nearest(0.30901699437494742410);
  constexpr T kCos144 = S::nearest(-0.80901699437494742410);
  constexpr T kSin72 = S::nearest(0.95105651629515357212);
  constexpr T kSin144 = S::nearest(0.58778525229247312917);
  const T sin72 = directed(pass, kSin72);
  const T sin144 = directed(pass, kSin144);
  for_each_butterfly<T, 5>(pass, [=](const Complex<T>* x, Complex<T>* out, int32_t span) {
    const Complex<T> sums[] = {x[1] + x[4], x[2] + x[3]};
    const Complex<T> differences[] = {x[1] - x[4], x[2] - x[3]};
    // Outputs k and 5 - k differ only in the sign of their sines.
    const auto write_pair = [&](int32_t k, Complex<T> cosines, Complex<T> sines) {
      out[k * span] = x[0] + cosines + sines.times_i();
      out[(5 - k) * span] = x[0] + cosines - sines.times_i();
    };
    out[0] = x[0] + sums[0] + sums[1];
    write_pair(1, sums[0] * kCos72 + sums[1] * kCos144,
               differences[0] * sin72 + differences[1] * sin144);
    write_pair(2, sums[0] * kCos144 + sums[1] * kCos72,
               differences[0] * sin144 - differences[1] * sin72);
  });
}

template <class T>
void run_passes(const FftParams& p, const SignalLoops& micro_kernel, const Tables<T>& tables,
                Complex<T>* data) {
  const int32_t points = p.length / 2;
  for (int32_t span = 1, radix = 0; span < points; span *= radix) {
    radix = next_radix(span, points);
    const auto combine = radix == 4   ? micro_kernel.combine
                         : radix == 2 ? combine_twos<T>
                         : radix == 3 ? combine_threes<T>
                                      : combine_fives<T>;
    combine({reinterpret_cast<uint8_t*>(data), reinterpret_cast<uint8_t*>(tables.twiddles(span)),
             points / span / radix, span, p.inverse});
  }
}

template <class T>
TARN_NOINLINE void place_samples(const uint8_t* in, int32_t count, const uint16_t* places,
                                 int32_t points, Complex<T>* data) {
  int32_t i = 0;
  for (; i < count / 2; ++i) data[places[i]] = load<Complex<T>>(in, i);
  if (count % 2 != 0) data[places[i++]] = {load<T>(in, count - 1), 0};
  for (; i < points; ++i) data[places[i]] = {};
}

// Bin k and its mirror image give the even and the odd samples' spectra there.
template <class T>
TARN_NOINLINE void untangle(const Complex<T>* data, const Complex<T>* twiddles, int32_t points,
                            uint8_t* out) {
  using S = Scalar<T>;
  const Complex<T> first = data[0].divided(2);
  store(out, 0, Complex<T>{S::add(first.re, first.im), 0});
  store(out, points, Complex<T>{S::subtract(first.re, first.im), 0});
  for (int32_t k = 1; k <= points / 2; ++k) {
    const Complex<T> bin = data[k].divided(2);
    const Complex<T> mirror = data[points - k].conjugate().divided(2);
    const Complex<T> even = bin + mirror;
    const Complex<T> odd = (bin - mirror) * twiddles[k - 1];
    store(out, k, Complex<T>{S::half_sum(even.re, odd.re), S::half_sum(even.im, odd.im)});
    store(out, points - k,
          Complex<T>{S::half_difference(even.re, odd.re), S::half_difference(odd.im, even.im)});
  }
}

template <class T>
TARN_NOINLINE void tangle(const uint8_t* in, const Tables<T>& tables, int32_t points,
                          Complex<T>* data) {
  using S = Scalar<T>;
  const T first = load<Complex<T>>(in, 0).re;
  const T last = load<Complex<T>>(in, points).re;
  data[0] = Complex<T>{S::add(first, last), S::subtract(first, last)}.divided(2);
  for (int32_t k = 1; k <= points / 2; ++k) {
    const Complex<T> bin = load<Complex<T>>(in, k).divided(2);
    const Complex<T> mirror = load<Complex<T>>(in, points - k).conjugate().divided(2);
    const Complex<T> even = bin + mirror;
    const Complex<T> odd = (bin - mirror) * tables.of_halves[k - 1];
    data[tables.places[k]] = even + odd;
    data[tables.places[points - k]] = (even - odd).conjugate();
  }
}

template <class T>
void run(const FftParams& p, const WholeTensors& tensors) {
  run_fft<T>(p, tensors.operands.micro_kernel<SignalLoops>(), tensors.operands.tables,
             tensors.input(0), tensors.output(), tensors.scratch());
}

void fill(const TableSources& sources, uint8_t* tables) {
  fill_fft_tables(static_cast<const WholeTensorHeader*>(sources.params)->own<FftParams>(), tables);
}

}  // namespace

int32_t FftParams::table_bytes() const {
  const int32_t points = length / 2;
  return (points + points / 2) * 2 * size_of(element) + points * kBytes<uint16_t>;
}

const char* fault_in_fft_length(int64_t length) {
  if (length < 2 || length > 1 << 16 || length % 2 != 0) {
    return "an FFT's length must be even, and from 2 to 65,536";
  }
  auto rest = static_cast<int32_t>(length);
  for (int32_t factor = 2; factor <= 5; ++factor) {
    while (rest % factor == 0) rest /= factor;
  }
  return rest == 1 ? nullptr : "an FFT's length must have no prime factor but 2, 3 and 5";
}

void fill_fft_tables(const FftParams& params, uint8_t* tables) {
  if (has_type(Type::kFloat32) && params.element == Lane::kF32) fill_tables<float>(params, tables);
  if (has_type(Type::kInt16) && params.element == Lane::kI16) fill_tables<int16_t>(params, tables);
  if (has_type(Type::kInt32) && params.element == Lane::kI32) fill_tables<int32_t>(params, tables);
}

template <class T>
void run_fft(const FftParams& p, const SignalLoops& micro_kernel, const uint8_t* memory,
             const uint8_t* in, uint8_t* out, uint8_t* scratch) {
  const int32_t points = p.length / 2;
  const Tables<T> tables(memory, points);
  auto* const data = reinterpret_cast<Complex<T>*>(scratch);
  for (int32_t row = 0; row < p.rows; ++row) {
    p.inverse ? tangle(in, tables, points, data)
              : place_samples(in, p.input_count, tables.places, points, data);
    run_passes(p, micro_kernel, tables, data);
    if (!p.inverse) {
      untangle(data, tables.of_halves, points, out);
    } else if constexpr (kIsFloat<T>) {
      // Integers were divided by the length pass by pass.
      const float share = 1 / static_cast<float>(p.length);
      for (int32_t i = 0; i < points; ++i) store(out, i, data[i] * share);
    } else {
      memcpy(out, scratch, p.length * sizeof(T));
    }
    in += p.input_count * kBytes<T>;
    out += p.output_count() * kBytes<T>;
  }
}

#define TARN_INSTANTIATE(T)                                                                      \
  template void run_fft<T>(const FftParams&, const SignalLoops&, const uint8_t*, const uint8_t*, \
                           uint8_t*, uint8_t*);
TARN_INSTANTIATE(float)
TARN_INSTANTIATE(int16_t)
TARN_INSTANTIATE(int32_t)

constexpr Kernel kFftFloatKernel = whole_tensor_kernel<FftParams, run<float>>();
constexpr Kernel kFftInt16Kernel = whole_tensor_kernel<FftParams, run<int16_t>>();
constexpr Kernel kFftInt32Kernel = whole_tensor_kernel<FftParams, run<int32_t>>();
constexpr TableFiller kFftTables{fill};

}  // namespace tarn

#include "tarn/base/no_fusing.h"
//
#include "tarn/backends/portable/butterflies.h"
#include "tarn/backends/portable/loops.h"
#include "tarn/kernels/core/blocks.h"
#include "tarn/kernels/signal/complex.h"

namespace tarn {
namespace {

using Complex = portable::Complex<float>;

// ---- The transform. ----

const Fft2dParams& fft_params(const void* params) {
  return *static_cast<const Fft2dParams*>(params);
}

int32_t bins_of(const Fft2dParams& p) { return p.across.length / 2 + 1; }
int32_t down_tables_offset(const Fft2dParams& p) {
  return round_up(p.across.table_bytes(), int32_t{4});
}

struct FftScratch {
  FftScratch(const Fft2dParams& p, uint8_t* scratch) : arrays(scratch) {
    work = arrays.take<uint8_t>(max(p.across.scratch_bytes(), p.down.scratch_bytes()));
    // A single row has no columns to transform.
    const int32_t length = p.down.length == 1 ? 0 : p.down.length;
    samples = arrays.take<float>(length);
    for (Complex*& spectrum : spectra)
      spectrum = arrays.take<Complex>(length == 0 ? 0 : length / 2 + 1);
  }

  ScratchArrays arrays;
  uint8_t* work = nullptr;
  float* samples = nullptr;
  Complex* spectra[2] = {};
};

// A complex column's spectrum is that of its real parts, plus i times that of its imaginary ones.
void transform_column(const Fft2dParams& p, const Operands& operands, const FftScratch& scratch,
                      uint8_t* column) {
  const int32_t length = p.down.length;
  const int32_t bins = bins_of(p);
  for (int32_t part = 0; part < 2; ++part) {
    for (int32_t i = 0; i < length; ++i)
      scratch.samples[i] = load<float>(column, 2 * i * bins + part);
    run_fft<float>(p.down, operands.micro_kernel<SignalLoops>(),
                   operands.tables + down_tables_offset(p),
                   reinterpret_cast<uint8_t*>(scratch.samples),
                   reinterpret_cast<uint8_t*>(scratch.spectra[part]), scratch.work);
  }
  for (int32_t i = 0; i < length; ++i) {
    const auto bin_of = [&](int32_t part) {
      return 2 * i <= length ? scratch.spectra[part][i]
                             : scratch.spectra[part][length - i].conjugate();
    };
    store(column, i * bins, bin_of(0) + bin_of(1).times_i());
  }
}

Layout fft_layout(const void* params) {
  const Fft2dParams& p = fft_params(params);
  Layout layout;
  layout.inputs[0] = {p.images, p.input_rows, p.input_columns};
  layout.output = {p.images, p.down.length, bins_of(p)};
  layout.scratch_bytes = static_cast<int32_t>(FftScratch(p, nullptr).arrays.bytes());
  layout.table_bytes = down_tables_offset(p) + p.down.table_bytes();
  layout.divisible = false;
  return layout;
}

Status run_fft_2d(const void* params, const Operands& operands, const Work& /*whole*/) {
  const Fft2dParams& p = fft_params(params);
  const View& out = operands.output;
  const FftScratch scratch(p, operands.scratch);
  for (int32_t image = 0; image < p.images; ++image) {
    for (int32_t row = 0; row < p.down.length; ++row) {
      if (row >= p.input_rows) {
        memset(out.at(image, row, 0), 0, out.column_stride);
        continue;
      }
      run_fft<float>(p.across, operands.micro_kernel<SignalLoops>(), operands.tables,
                     operands.inputs[0].at(image, row, 0), out.at(image, row, 0), scratch.work);
    }
    for (int32_t bin = 0; bin < bins_of(p) && p.down.length > 1; ++bin) {
      transform_column(p, operands, scratch, out.at(image, 0, bin));
    }
  }
  return {};
}

void fill_tables(const TableSources& sources, uint8_t* tables) {
  const Fft2dParams& p = fft_params(sources.params);
  memset(tables, 0, down_tables_offset(p));
  fill_fft_tables(p.across, tables);
  if (p.down.length > 1) fill_fft_tables(p.down, tables + down_tables_offset(p));
}

// ---- The parts. ----

float magnitude_of(Complex z) {
  // The squares of very large or very small parts would leave the floats' range.
  const float larger = max(__builtin_fabsf(z.re), __builtin_fabsf(z.im));
  if (larger > 0x1p-60F && larger < 0x1p60F) return __builtin_sqrtf(z.re * z.re + z.im * z.im);
  const float scale = larger < 1 ? 0x1p100F : 0x1p-100F;
  z = z * scale;
  return __builtin_sqrtf(z.re * z.re + z.im * z.im) / scale;
}

Layout part_layout(const void* params) {
  Layout layout;
  layout.inputs[0] = layout.output = static_cast<const ComplexPartParams*>(params)->extent;
  return layout;
}

Status run_part(const void* params, const Operands& operands, const Work& work) {
  const ComplexPart part = static_cast<const ComplexPartParams*>(params)->part;
  for_each_unwrapped(work.region, operands.inputs[0], operands.output, [&](const Region& rows) {
    const Block block = block_of(operands.inputs[0], operands.output, rows);
    portable::for_each_pixel(block, [&](const uint8_t* in, uint8_t* out) {
      for (int32_t lane = 0; lane < block.lanes; ++lane) {
        const auto z = load<Complex>(in, lane);
        store(out, lane,
              part == ComplexPart::kMagnitude ? magnitude_of(z)
              : part == ComplexPart::kReal    ? z.re
                                              : z.im);
      }
    });
  });
  return {};
}

}  // namespace

constexpr Kernel kFft2dKernel{fft_layout, nullptr, run_fft_2d};
constexpr TableFiller kFft2dTables{fill_tables};
constexpr Kernel kComplexPartKernel{part_layout, elementwise_footprint, run_part};

}  // namespace tarn

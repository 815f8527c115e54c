#include "tarn/kernels/convolution/column_strips.h"

namespace tarn {
namespace {

// `line_bytes` is one row of a strip.
bool suits_strips(const MatmulParams& m, const Window& w, const Operands& operands, Range inputs,
                  int32_t rows, int32_t line_bytes) {
  const View& in = operands.inputs[0];
  const auto& micro_kernel = operands.micro_kernel<MatmulLoops>();
  if (rows < min<int32_t>(m.patch_count, kEnoughStripPixels) || w.batches != 1 ||
      in.line_buffer_rows != 0 || operands.output.line_buffer_rows != 0 || w.x.dilation != 1 ||
      w.y.dilation != 1 || 2 * w.y.stride > w.y.taps ||
      in.column_stride != inputs.size() * in.element_bytes) {
    return false;
  }
  // Going down a column uses little of each cache line at a time.
  if (int64_t{rows} * w.y.stride * in.row_stride > micro_kernel.cached_bytes) return false;
  // A column's last block of pixels may be short. That costs more with more channels, and less if
  // the micro-kernel takes many of them at once.
  const int32_t wasted = round_up(rows, micro_kernel.pixel_block) - rows;
  const int32_t at_once = max(micro_kernel.panel_channels, int32_t{4});
  if (wasted * m.requantization.channel_count > rows * at_once) return false;
  // Patches that go straight to the micro-kernel must each be padded and aligned as it expects.
  return m.gathers_plainly() || (w.x.taps * inputs.size() % micro_kernel.depth_multiple == 0 &&
                                 (m.gathered_bytes() % 8 != 0 || line_bytes % 8 == 0));
}

}  // namespace

bool convolve_strips(const MatmulParams& m, const Window& window, const Operands& operands,
                     Range inputs, const Region& region, Matmul& product) {
  const Slide& x = window.x;
  const Slide& y = window.y;
  const int32_t tap_bytes = inputs.size() * size_of(m.gathered());
  const int32_t line_bytes = x.taps * tap_bytes;
  if (!suits_strips(m, window, operands, inputs, region.rows.size(), line_bytes)) return false;

  const auto& micro_kernel = operands.micro_kernel<MatmulLoops>();
  const View& in = operands.inputs[0];
  const int32_t zero_point = m.requantization.input_zero_point;
  const int32_t step = y.stride * line_bytes;
  int32_t capacity = m.patch_count;
  uint8_t* strip = operands.scratch;
  if (m.gathers_plainly()) {
    strip += m.scratch_bytes() - m.gathered_bytes() - (capacity - 1) * step;
  } else {
    const int32_t fitting = (m.scratch_bytes() - m.gathered_bytes()) / step + 1;
    capacity = max(capacity, fitting - fitting % micro_kernel.pixel_block);
  }
  product.patches = operands.scratch;
  product.patch_step = m.gathers_plainly() ? m.patch_bytes(m.depth) : step;
  product.out_step = operands.output.row_stride;

  for (Range rows{0, region.rows.begin}; rows.end < region.rows.end;) {
    rows = region.rows.piece(rows.end, capacity);
    product.pixels = rows.size();
    const Range lines{y.start(rows.begin), y.start(rows.end - 1) + y.taps};
    const Range inside{max(lines.begin, int32_t{0}), min(lines.end, y.input)};
    for (int32_t column = region.columns.begin; column < region.columns.end; ++column) {
      const Range taps = x.inside(column);
      if (taps.size() < x.taps || inside.size() < lines.size()) {
        m.clear_patches(strip, lines.size() * line_bytes);
      }
      micro_kernel.gather(
          {in.at(inside.begin, x.start(column) + taps.begin, inputs.begin),
           strip + (inside.begin - lines.begin) * line_bytes + taps.begin * tap_bytes, 1,
           inside.size(), taps.size() * inputs.size(), 0, in.row_stride, 0, line_bytes},
          zero_point);
      if (m.gathers_plainly()) {
        micro_kernel.pack_patches(
            {strip, operands.scratch, 1, rows.size(), m.depth, 0, step, 0, product.patch_step},
            zero_point);
      }
      product.out = operands.output.at(rows.begin, column, region.channels.begin);
      micro_kernel.multiply(product);
    }
  }
  return true;
}

}  // namespace tarn

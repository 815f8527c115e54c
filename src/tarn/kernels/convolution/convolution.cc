#include "tarn/kernels/convolution/convolution.h"

#include "tarn/kernels/convolution/column_strips.h"
#include "tarn/kernels/convolution/direct_convolution.h"
#include "tarn/kernels/convolution/stored_weights.h"

namespace tarn {
namespace {

// Copies the patches of one output row.
class RowIm2col {
 public:
  TARN_INLINE RowIm2col(const MatmulParams& m, const MatmulLoops& micro_kernel,
                        const Window& window, const View& in, Range inputs)
      : m_(m),
        copy_(micro_kernel.gather),
        window_(window),
        in_(in),
        inputs_(inputs),
        tap_bytes_(inputs.size() * size_of(m.gathered())),
        // Without dilation or groups, the taps of a window's row are one run of memory.
        runs_(window.x.dilation == 1 && in.column_stride == inputs.size() * in.element_bytes),
        block_{nullptr,
               nullptr,
               0,
               0,
               inputs.size(),
               window.y.dilation < window.y.input ? window.y.dilation * in.row_stride : 0,
               window.x.stride * in.column_stride,
               window.x.taps * tap_bytes_,
               m.gathered_bytes()} {}

  int32_t patch_bytes() const { return block_.out_pixel_step; }

  TARN_INLINE void begin(int32_t row) {
    const Slide& y = window_.y;
    const int32_t batch = window_.batch_of(row);
    const int32_t out_y = row - batch * y.output;
    const Range taps = y.inside(out_y);
    cut_ = taps.size() < y.taps;
    segment_count_ = 0;
    for (int32_t tap = taps.begin; tap < taps.end;) {
      const int32_t input_row = batch * y.input + y.start(out_y) + tap * y.dilation;
      int32_t rows = taps.end - tap;
      if (in_.line_buffer_rows != 0) {
        rows = min(rows, (in_.line_buffer_rows - in_.slot(input_row) - 1) / y.dilation + 1);
      }
      segments_[segment_count_++] = {in_.at(input_row, in_.first_column, inputs_.begin),
                                     tap * block_.out_row_step, rows};
      tap += rows;
    }
  }

  // For columns whose windows are cut alike.
  TARN_INLINE void copy_patches(Range columns, uint8_t* patches) {
    const Slide& x = window_.x;
    const Range taps = x.inside(columns.begin);
    if (cut_ || taps.size() < x.taps) m_.clear_patches(patches, columns.size() * patch_bytes());
    const int32_t run = runs_ ? taps.size() : 1;
    block_.pixels = columns.size();
    for (int32_t tap = taps.begin; tap < taps.end; tap += run) {
      const int32_t column = x.start(columns.begin) + tap * x.dilation - in_.first_column;
      block_.lanes = run * inputs_.size();
      for (int32_t i = 0; i < segment_count_; ++i) {
        block_.in = segments_[i].in + column * in_.column_stride;
        block_.out = patches + segments_[i].patch_offset + tap * tap_bytes_;
        block_.rows = segments_[i].rows;
        copy_(block_, m_.requantization.input_zero_point);
      }
    }
  }

 private:
  // Rows of a window that lie at one stride. Where a line buffer wraps, there are two such parts.
  struct Segment {
    const uint8_t* in;
    int32_t patch_offset;
    int32_t rows;
  };

  const MatmulParams& m_;
  decltype(MatmulLoops::gather) copy_;
  const Window& window_;
  const View& in_;
  Range inputs_;
  int32_t tap_bytes_;
  bool runs_;
  bool cut_ = false;
  Block block_;  // Its rows are those of the window.
  Segment segments_[2];
  int32_t segment_count_ = 0;
};

const ConvolutionParams& params_of(const void* params) {
  return *static_cast<const ConvolutionParams*>(params);
}

Layout layout(const void* params) {
  const ConvolutionParams& p = params_of(params);
  Layout layout;
  layout.inputs[0] = p.window.input_extent(p.input_channels);
  layout.output = p.window.output_extent(p.matmul.requantization.channel_count);
  p.matmul.describe(layout);
  return layout;
}

Region footprint(const void* params, int32_t input, const Work& work) {
  const ConvolutionParams& p = params_of(params);
  if (input == 2) return Requantization::bias_footprint(work);
  if (input == 1) return {{0, 1}, work.region.channels, {0, p.matmul.depth}};
  const Range outputs = work.region.channels;
  return p.window.footprint(work.region,
                            {outputs.begin / p.group_outputs() * p.group_inputs(),
                             ((outputs.end - 1) / p.group_outputs() + 1) * p.group_inputs()});
}

// A 1x1 window has no padding, and each pixel's inputs are contiguous.
TARN_INLINE void convolve_pixels(const ConvolutionParams& p, const Operands& operands,
                                 int32_t first_input, const Region& region, Matmul& product) {
  const View& in = operands.inputs[0];
  const View& out = operands.output;
  const Slide& y = p.window.y;
  const int32_t width = region.columns.size();
  const int32_t stride = p.window.x.stride * in.column_stride;
  const bool dense = region.rows.size() > 1 && y.stride == 1 && y.input == y.output &&
                     in.row_stride == int64_t{width} * stride &&
                     out.row_stride == width * out.column_stride;
  for (int32_t row = region.rows.begin; row < region.rows.end;) {
    const int32_t rows = dense ? out.unwrapped(in.unwrapped({row, region.rows.end})).size() : 1;
    const int32_t batch = p.window.batch_of(row);
    const int32_t input_row = batch * y.input + (row - batch * y.output) * y.stride;
    product.out = out.at(row, region.columns.begin, region.channels.begin);
    p.matmul.multiply(product,
                      in.at(input_row, region.columns.begin * p.window.x.stride, first_input),
                      rows * width, stride, operands);
    row += rows;
  }
}

bool is_one_column(const Window& window) {
  return window.x.input == 1 && window.x.taps == 1 && window.batches == 1 && window.y.output > 1;
}

// The part of a view from `row` up to where it wraps, as one that doesn't.
View straight_from(View view, int32_t row) {
  view.data += view.slot(row) * view.row_stride;
  view.first_row = row;
  view.line_buffer_rows = 0;
  return view;
}

// Each row has a cost of its own, so a signal whose time is its height is taken as one row. That
// goes in pieces between the wraps of line buffers. A window that straddles one is left as it is.
TARN_NOINLINE void convolve_column(const ConvolutionParams& p, const Operands& operands,
                                   Range inputs, const Region& region, Matmul& product) {
  const Slide& y = p.window.y;
  const View& in = operands.inputs[0];
  Operands turned = operands;
  for (Region part = region; part.rows.begin < region.rows.end; part.rows.begin = part.rows.end) {
    part.rows = operands.output.unwrapped({part.rows.begin, region.rows.end});
    const Range needed = y.footprint(part.rows);
    const int32_t wrap = in.unwrapped(needed).end;
    const int32_t spare = wrap - y.start(part.rows.begin) - y.span();
    if (wrap < needed.end && spare < 0) {
      part.rows.end = min(part.rows.end, divide_up(wrap + y.pad, y.stride));
      product.out_step = operands.output.row_stride;
      convolve_patches(p.matmul, p.window, operands, inputs, part, product);
      continue;
    }
    if (wrap < needed.end) part.rows.end = part.rows.begin + spare / y.stride + 1;
    turned.inputs[0] = straight_from(in, needed.begin).transposed();
    turned.output = straight_from(operands.output, part.rows.begin).transposed();
    product.out_step = turned.output.column_stride;
    convolve_patches(p.matmul, {1, p.window.x, p.window.y}, turned, inputs,
                     {part.columns, part.rows, part.channels}, product);
  }
}

// False if neither way suits. A streaming layer's few pixels can't spare the time to ask them.
TARN_INLINE bool convolve_with_fewer_copies(const ConvolutionParams& p, const Operands& operands,
                                            Range inputs, const Region& region, Matmul& product) {
  if (kSmallCode) return false;
  if (kHasFloat && operands.micro_kernel<MatmulLoops>().multiply_runs != nullptr &&
      convolve_directly(p.window, operands, inputs, region, product)) {
    return true;
  }
  return region.rows.size() > 2 &&
         convolve_strips(p.matmul, p.window, operands, inputs, region, product);
}

Status run(const void* params, const Operands& operands, const Work& work) {
  const ConvolutionParams& p = params_of(params);
  const int32_t inputs = p.group_inputs();
  const int32_t outputs = p.group_outputs();
  Region region = work.region;
  for (int32_t group = region.channels.begin / outputs;; ++group) {
    region.channels.end = min((group + 1) * outputs, work.region.channels.end);
    Matmul product = p.matmul.product(operands, region.channels, {0, p.matmul.depth});
    product.out_step = operands.output.column_stride;
    const Range own{group * inputs, (group + 1) * inputs};
    if (inputs == p.matmul.depth) {
      convolve_pixels(p, operands, own.begin, region, product);
    } else if (!kSmallCode && is_one_column(p.window)) {
      convolve_column(p, operands, own, region, product);
    } else if (!convolve_with_fewer_copies(p, operands, own, region, product)) {
      convolve_patches(p.matmul, p.window, operands, own, region, product);
    }
    if (region.channels.end == work.region.channels.end) return {};
    region.channels.begin = region.channels.end;
  }
}

}  // namespace

// Fills the scratch with patches, across row ends where the output has no gap there, so that the
// micro-kernel gets whole blocks of pixels even from narrow images.
void convolve_patches(const MatmulParams& m, const Window& window, const Operands& operands,
                      Range inputs, const Region& region, Matmul& product) {
  const auto& micro_kernel = operands.micro_kernel<MatmulLoops>();
  const View& out = operands.output;
  RowIm2col im2col(m, micro_kernel, window, operands.inputs[0], inputs);
  const int32_t step = im2col.patch_bytes();
  uint8_t* const patches = operands.scratch + m.scratch_bytes() - m.patch_count * step;
  product.patches = operands.scratch;
  product.patch_step = m.patch_bytes(m.depth);
  product.pixels = 0;
  if (!m.gathers_plainly() && step != m.depth * size_of(m.patch)) {
    m.clear_patches(patches, m.patch_count * step);
  }
  const auto flush = [&] {
    if (product.pixels == 0) return;
    if (m.gathers_plainly()) {
      micro_kernel.pack_patches(
          {patches, operands.scratch, 1, product.pixels, m.depth, 0, step, 0, product.patch_step},
          m.requantization.input_zero_point);
    }
    micro_kernel.multiply(product);
    product.pixels = 0;
  };
  const uint8_t* last_output = nullptr;
  for (int32_t row = region.rows.begin; row < region.rows.end; ++row) {
    uint8_t* const outputs = out.at(row, region.columns.begin, region.channels.begin);
    if (product.pixels != 0 && outputs - last_output != product.out_step) flush();
    last_output = outputs + (region.columns.size() - 1) * product.out_step;
    im2col.begin(row);
    for (int32_t column = region.columns.begin; column < region.columns.end;) {
      if (product.pixels == 0)
        product.out = outputs + (column - region.columns.begin) * product.out_step;
      const Range columns =
          window.x.alike(column, min(region.columns.end, column + m.patch_count - product.pixels));
      im2col.copy_patches(columns, patches + product.pixels * step);
      product.pixels += columns.size();
      column = columns.end;
      if (product.pixels == m.patch_count) flush();
    }
  }
  flush();
}

constexpr Kernel kConvolutionKernel{layout, footprint, run};
constexpr Kernel kStagedConvolutionKernel = staged<kConvolutionKernel, ConvolutionParams>();

}  // namespace tarn

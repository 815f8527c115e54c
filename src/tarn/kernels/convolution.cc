#include "tarn/kernels/convolution.h"

#include "tarn/kernels/blocks.h"

namespace tarn {
namespace {

// Gathers the patches of `columns` in each row of a group. Patches of one row follow
// each other, and those of the next row start `row_step` further on.
void gather(const ConvolutionParams& p, const View& in, const RowGroup& group, Range columns,
            int32_t row_step, uint8_t* patches) {
  const MatmulParams& m = p.matmul;
  const Slide& x = p.window.x;
  const Slide& y = p.window.y;
  const int32_t patch_bytes = m.patch_bytes(m.depth);
  const int32_t tap_bytes = p.input_channels * m.patch_element_bytes();
  const bool padded = patch_bytes != y.taps * x.taps * tap_bytes;
  p.window.for_each_column_group(columns, [&](Range alike, Range taps) {
    uint8_t* first_patch = patches + (alike.begin - columns.begin) * patch_bytes;
    if (padded || taps.size() < x.taps || group.taps.size() < y.taps) {
      for (int32_t row = 0; row < group.rows.size(); ++row) {
        m.clear_patches(first_patch + row * row_step, alike.size() * patch_bytes);
      }
    }
    // Without dilation, the taps of a window's row are one run of memory.
    const int32_t run = x.dilation == 1 ? taps.size() : 1;
    Block block{nullptr,
                nullptr,
                group.rows.size(),
                alike.size(),
                run * p.input_channels,
                y.stride * in.row_stride,
                x.stride * in.column_stride,
                row_step,
                patch_bytes};
    flatten(block, in.element_bytes, m.patch_element_bytes());
    for (int32_t tap_y = group.taps.begin; tap_y < group.taps.end; ++tap_y) {
      const int32_t row = group.first_input_row + (tap_y - group.taps.begin) * y.dilation;
      for (int32_t tap_x = taps.begin; tap_x < taps.end; tap_x += run) {
        block.in = in.at(row, x.start(alike.begin) + tap_x * x.dilation, 0);
        block.out = first_patch + (tap_y * x.taps + tap_x) * tap_bytes;
        m.loops->gather(block, m.weighting.input_zero_point);
      }
    }
  });
}

const ConvolutionParams& params_of(const void* params) {
  return *static_cast<const ConvolutionParams*>(params);
}

Layout layout(const void* params) {
  const ConvolutionParams& p = params_of(params);
  Layout layout;
  layout.inputs[0] = p.window.input_extent(p.input_channels);
  layout.output = p.window.output_extent(p.matmul.weighting.channel_count);
  p.matmul.describe(layout);
  return layout;
}

Region footprint(const void* params, int32_t input, const Work& work) {
  const ConvolutionParams& p = params_of(params);
  if (input == 1) return {{0, 1}, work.region.channels, {0, p.matmul.depth}};
  return p.window.footprint(work.region, {0, p.input_channels});
}

// A 1x1 window, where the loop can read the input as it is.
void run_without_patches(const ConvolutionParams& p, const View& in, const View& out,
                         const Region& region, Matmul& product) {
  const int32_t width = region.columns.size();
  product.patch_step = p.window.x.stride * in.column_stride;
  p.window.for_each_row_group(region.rows, in, out, [&](const RowGroup& group) {
    const int32_t row_step = p.window.y.stride * in.row_stride;
    const bool dense = row_step == int64_t{width} * product.patch_step &&
                       out.row_stride == width * out.column_stride;
    const int32_t rows = dense ? group.rows.size() : 1;
    product.pixels = rows * width;
    const uint8_t* first = in.at(group.first_input_row, p.window.x.start(region.columns.begin), 0);
    for (int32_t row = 0; row < group.rows.size(); row += rows) {
      product.patches = first + row * row_step;
      product.out = out.at(group.rows.begin + row, region.columns.begin, region.channels.begin);
      p.matmul.loops->multiply(product);
    }
  });
}

// Fills the scratch with patches, across row ends where the output has no gap there, so that the
// loop gets whole blocks of pixels even from narrow images.
void run_with_patches(const ConvolutionParams& p, const Operands& operands, const Region& region,
                      Matmul& product) {
  const View& in = operands.inputs[0];
  const View& out = operands.output;
  const int32_t width = region.columns.size();
  const bool dense = out.row_stride == width * out.column_stride;
  product.patches = operands.scratch;
  product.patch_step = p.matmul.patch_bytes(p.matmul.depth);

  int32_t row = region.rows.begin;
  int32_t column = region.columns.begin;
  while (row < region.rows.end) {
    const int32_t end_row = dense ? out.unwrapped({row, region.rows.end}).end : row + 1;
    product.out = out.at(row, column, region.channels.begin);
    product.pixels = 0;
    while (row < end_row && product.pixels < p.matmul.patch_count) {
      const int32_t room = p.matmul.patch_count - product.pixels;
      const Range columns = region.columns.piece(column, room);
      const int32_t rows = columns.size() == width ? min(room / width, end_row - row) : 1;
      const RowGroup group = p.window.row_group(row, row + rows, in, out);
      gather(p, in, group, columns, columns.size() * product.patch_step,
             operands.scratch + product.pixels * product.patch_step);
      product.pixels += group.rows.size() * columns.size();
      column = columns.end;
      if (column == region.columns.end) {
        column = region.columns.begin;
        row = group.rows.end;
      }
    }
    p.matmul.loops->multiply(product);
  }
}

Status run(const void* params, const Operands& operands, const Work& work) {
  const ConvolutionParams& p = params_of(params);
  Matmul product = p.matmul.product(operands, work.region.channels, {0, p.matmul.depth});
  product.out_step = operands.output.column_stride;
  if (p.matmul.patch_count == 0) {
    run_without_patches(p, operands.inputs[0], operands.output, work.region, product);
  } else {
    run_with_patches(p, operands, work.region, product);
  }
  return {};
}

void fill_tables(const void* params, const uint8_t* model, const uint8_t* weights,
                 uint8_t* tables) {
  params_of(params).matmul.fill_tables(model, weights, tables);
}

}  // namespace

constexpr Kernel kConvolutionKernel{layout, footprint, run, fill_tables};

}  // namespace tarn

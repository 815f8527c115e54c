#include "tarn/kernels/convolution/direct_convolution.h"

namespace tarn {

bool convolve_directly(const Window& window, const Operands& operands, Range inputs,
                       const Region& region, Matmul& product) {
  // In a smaller image, too few pixels have their windows cut alike to share the weights. The
  // region has no say, so that all the parts of a split are computed alike.
  constexpr int32_t kShortestSide = 8;
  const auto multiply = operands.micro_kernel<MatmulLoops>().multiply_runs;
  const View& in = operands.inputs[0];
  const View& out = operands.output;
  const Slide& x = window.x;
  if (in.line_buffer_rows != 0 || x.dilation != 1 || window.y.dilation != 1 ||
      in.column_stride != inputs.size() * in.element_bytes ||
      max(window.y.output, x.output) < kShortestSide) {
    return false;
  }
  window.for_each_row_group(region.rows, in, out, [&](const RowGroup& group) {
    window.for_each_column_group(region.columns, [&](Range columns, Range taps) {
      const Runs runs{group.taps.size(), taps.size() * inputs.size(), in.row_stride,
                      (group.taps.begin * x.taps + taps.begin) * inputs.size(),
                      x.taps * inputs.size()};
      const uint8_t* const corner =
          in.at(group.first_input_row, x.start(columns.begin) + taps.begin, inputs.begin);
      uint8_t* const first_out = out.at(group.rows.begin, columns.begin, region.channels.begin);
      // A call takes a line of pixels, along the block's longer side.
      struct Side {
        int32_t count;
        int32_t in_step;
        int32_t out_step;
      };
      Side along{columns.size(), x.stride * in.column_stride, out.column_stride};
      Side across{group.rows.size(), window.y.stride * in.row_stride, out.row_stride};
      if (across.count > along.count) swap(along, across);
      product.pixels = along.count;
      product.patch_step = along.in_step;
      product.out_step = along.out_step;
      for (int32_t line = 0; line < across.count; ++line) {
        product.patches = corner + line * across.in_step;
        product.out = first_out + line * across.out_step;
        multiply(product, runs);
      }
    });
  });
  return true;
}

}  // namespace tarn

#include "tarn/kernels/convolution/volume_patches.h"

#include "tarn/backends/portable/copy.h"

namespace tarn {
namespace {

const VolumeConvolution& params_of(const void* params) {
  return *static_cast<const VolumeConvolution*>(params);
}

Layout layout(const void* params) { return params_of(params).layout(); }

Region footprint(const void* params, int32_t input, const Work& work) {
  return params_of(params).footprint(input, work);
}

Status run(const void* params, const Operands& operands, const Work& work) {
  const VolumeConvolution& p = params_of(params);
  const Range channels = work.region.channels;
  Matmul product = p.matmul.product(operands, channels, {0, p.matmul.depth});
  product.out_step = operands.output.column_stride;
  p.for_each_patches(
      operands, work.region, [&](int32_t row, Range columns, const uint8_t* patches) {
        product.out = operands.output.at(row, columns.begin, channels.begin);
        p.matmul.multiply(product, patches, columns.size(), p.patch_bytes(), operands);
      });
  return {};
}

}  // namespace

Status VolumeConvolution::prepare(int32_t scratch_limit, Chooser& chooser,
                                  const MatmulLoops** micro_kernel) {
  constexpr int32_t kFewestPixels = 4;
  constexpr int32_t kMaxPixels = 64;
  const Requantization& r = matmul.requantization;
  const Window& w = volume.window;
  const int32_t depth = w.y.taps * volume.middle.taps * w.x.taps * input_channels;
  const int32_t wanted =
      clamp(scratch_limit / size_of(r.element) / depth & -kFewestPixels, kFewestPixels, kMaxPixels);
  pixels_at_once = clamp(volume.output_extent(1).columns, int32_t{1}, wanted);
  return matmul.prepare({r.element, pixels_at_once, depth, r.channel_count, /*may_pack=*/false,
                         /*may_fold_bias=*/false},
                        /*input_is_patches=*/true, scratch_limit, chooser, micro_kernel);
}

Layout VolumeConvolution::layout() const {
  Layout layout;
  layout.inputs[0] = volume.input_extent(input_channels);
  layout.output = volume.output_extent(matmul.requantization.channel_count);
  matmul.describe(layout);
  layout.scratch_bytes = scratch_bytes();
  return layout;
}

Region VolumeConvolution::footprint(int32_t input, const Work& work) const {
  if (input == 2) return Requantization::bias_footprint(work);
  if (input == 1) return {{0, 1}, work.region.channels, {0, matmul.depth}};
  return volume.footprint(work.region, {0, input_channels});
}

void VolumeConvolution::copy_patches(const View& in, int32_t row, Range columns,
                                     uint8_t* patches) const {
  const Slide& x = volume.window.x;
  const Slide& middle = volume.middle;
  const Requantization& r = matmul.requantization;
  const RowGroup group = volume.window.row_group(row, row + 1, in, View{});
  const int32_t tap_bytes = input_channels * in.element_bytes;
  const int32_t bytes = patch_bytes();
  volume.for_each_alike(columns, [&](const AlikeLines& alike) {
    uint8_t* const first =
        patches + (alike.lines.begin * x.output + alike.places.begin - columns.begin) * bytes;
    const bool is_cut = group.taps.size() < volume.window.y.taps ||
                        alike.line_taps.size() < middle.taps || alike.place_taps.size() < x.taps;
    const int32_t run = x.dilation == 1 ? alike.place_taps.size() : 1;
    for (int32_t line = 0; line < alike.lines.size(); ++line) {
      uint8_t* const to = first + line * x.output * bytes;
      if (is_cut)
        portable::fill_bytes(to, padding_byte(r.element, r.input_zero_point),
                             alike.places.size() * bytes);
      for (int32_t z = group.taps.begin; z < group.taps.end; ++z) {
        for (int32_t y = alike.line_taps.begin; y < alike.line_taps.end; ++y) {
          for (int32_t tap = alike.place_taps.begin; tap < alike.place_taps.end; tap += run) {
            const int32_t input_row =
                group.first_input_row + (z - group.taps.begin) * volume.window.y.dilation;
            const int32_t input_line = middle.start(alike.lines.begin + line) + y * middle.dilation;
            const int32_t column =
                input_line * x.input + x.start(alike.places.begin) + tap * x.dilation;
            portable::copy_pixels(
                {in.at(input_row, column, 0),
                 to + ((z * middle.taps + y) * x.taps + tap) * tap_bytes, 1, alike.places.size(),
                 run * input_channels, 0, x.stride * in.column_stride, 0, bytes},
                run * tap_bytes);
          }
        }
      }
    }
  });
}

constexpr Kernel kConvolution3dKernel{layout, footprint, run};

}  // namespace tarn

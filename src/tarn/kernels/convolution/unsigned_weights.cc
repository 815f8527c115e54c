#include "tarn/kernels/convolution/unsigned_weights.h"

#include "tarn/backends/portable/copy.h"

namespace tarn {
namespace {

// ---- Products. ----

const UnsignedProductParams& product_params(const void* params) {
  return *static_cast<const UnsignedProductParams*>(params);
}

// What follows the patches in the scratch.
struct ProductScratch {
  int32_t totals;
  int32_t sums;
  int32_t weights;
  int32_t bytes;

  explicit ProductScratch(const UnsignedProductParams& p)
      : totals(p.convolution.scratch_bytes()),
        sums(totals + p.convolution.pixels_at_once * kBytes<int32_t>),
        weights(round_up(sums + p.convolution.pixels_at_once * p.block_channels * kBytes<int32_t>,
                         int32_t{8})),
        bytes(weights + p.block_channels * p.convolution.matmul.depth) {}
};

int32_t sum_of(const uint8_t* patch, int32_t count) {
  int32_t sum = 0;
  for (int32_t i = 0; i < count; ++i) sum += load<int8_t>(patch, i);
  return sum;
}

Layout product_layout(const void* params) {
  Layout layout = product_params(params).convolution.layout();
  layout.scratch_bytes = ProductScratch(product_params(params)).bytes;
  return layout;
}

Region product_footprint(const void* params, int32_t input, const Work& work) {
  return product_params(params).convolution.footprint(input, work);
}

Status run_product(const void* params, const Operands& operands, const Work& work) {
  const UnsignedProductParams& p = product_params(params);
  const MatmulParams& m = p.convolution.matmul;
  const Requantization& r = m.requantization;
  const auto requantize = operands.all_micro_kernels<UnsignedProductMicroKernels>().requantize->map;
  const ProductScratch at(p);
  uint8_t* const totals = operands.scratch + at.totals;
  uint8_t* const sums = operands.scratch + at.sums;
  uint8_t* const weights = operands.scratch + at.weights;
  MapParams output_stage;
  output_stage.multiplier = {r.multiplier, r.shift};
  output_stage.zero_point = r.zero_point;
  output_stage.limits = r.limits;

  const Range all = work.region.channels;
  Range flipped;  // The channels whose weights the scratch has.
  p.convolution.for_each_patches(
      operands, work.region, [&](int32_t row, Range columns, const uint8_t* patches) {
        for (int32_t i = 0; i < columns.size(); ++i) {
          store(totals, i, sum_of(patches + i * m.depth, m.depth) - m.depth * r.input_zero_point);
        }
        for (Range channels{0, all.begin}; channels.end < all.end;) {
          channels = all.piece(channels.end, p.block_channels);
          Matmul product = m.product(operands, channels, {0, m.depth});
          if (!(channels == flipped)) {
            portable::flip_top_bits(
                {product.weights, weights, 1, 1, channels.size() * m.depth, 0, 0, 0, 0});
            flipped = channels;
          }
          product.weights = weights;
          product.raw_sums = true;
          product.out = sums;
          product.out_step = channels.size() * kBytes<int32_t>;
          m.multiply(product, patches, columns.size(), m.depth, operands);
          for (int32_t i = 0; i < columns.size(); ++i) {
            output_stage.offset = int64_t{p.weight_zero_point} * load<int32_t>(totals, i);
            requantize({sums + i * product.out_step,
                        operands.output.at(row, columns.begin + i, channels.begin), 1, 1,
                        channels.size(), 0, 0, 0, 0},
                       output_stage);
          }
        }
      });
  return {};
}

// ---- Depthwise layers. ----

const UnsignedDepthwiseParams& depthwise_params(const void* params) {
  return *static_cast<const UnsignedDepthwiseParams*>(params);
}

// The table is [tap][part][channel].
void split_weights(const TableSources& sources, uint8_t* table) {
  const UnsignedDepthwiseParams& p = depthwise_params(sources.params);
  const Extent weights = kDepthwiseKernel.layout(&p.depthwise).inputs[1];
  for (int32_t tap = 0; tap < weights.columns; ++tap) {
    for (int32_t channel = 0; channel < weights.channels; ++channel) {
      int32_t rest = sources.weights[tap * weights.channels + channel] - p.weight_zero_point;
      for (int32_t part = 0; part < p.parts; ++part) {
        const int32_t share = clamp<int32_t>(rest, INT8_MIN, INT8_MAX);
        store(table, (tap * p.parts + part) * weights.channels + channel,
              static_cast<int8_t>(share));
        rest -= share;
      }
    }
  }
}

Layout depthwise_layout(const void* params) {
  const UnsignedDepthwiseParams& p = depthwise_params(params);
  Layout layout = kDepthwiseKernel.layout(&p.depthwise);
  layout.scratch_bytes *= p.parts;
  layout.table_bytes = layout.inputs[1].count() * p.parts;
  return layout;
}

Region depthwise_footprint(const void* params, int32_t input, const Work& work) {
  return kDepthwiseKernel.footprint(&depthwise_params(params).depthwise, input, work);
}

Status run_depthwise(const void* params, const Operands& operands, const Work& work) {
  const UnsignedDepthwiseParams& p = depthwise_params(params);
  Operands split = operands;
  split.inputs[1] =
      View::of(operands.tables,
               {{0, 1}, {0, 1}, {0, p.parts * p.depthwise.requantization.channel_count}}, 1);
  convolve_in_parts(p.depthwise, p.parts, split, work);
  return {};
}

}  // namespace

constexpr Kernel kUnsignedProductKernel{product_layout, product_footprint, run_product};
constexpr Kernel kUnsignedDepthwiseKernel{depthwise_layout, depthwise_footprint, run_depthwise};
constexpr TableFiller kUnsignedDepthwiseTables{split_weights};

}  // namespace tarn

#include "tarn/kernels/fully_connected.h"

#include "tarn/kernels/blocks.h"

namespace tarn {
namespace {

constexpr int32_t kSumBytes = 4;

const FullyConnectedParams& params_of(const void* params) {
  return *static_cast<const FullyConnectedParams*>(params);
}

// Packed weights can't be entered part of the way along their depth.
bool takes_pieces(const MatmulParams& m) { return m.loops->pack == nullptr; }

Range depth_of(const MatmulParams& m, const Work& work) {
  return takes_pieces(m) ? work.terms : Range{0, m.depth};
}

Layout layout(const void* params) {
  const FullyConnectedParams& p = params_of(params);
  Layout layout;
  layout.inputs[0] = {p.batches, p.matmul.depth, 1};
  layout.output = {p.batches, 1, p.matmul.weighting.channel_count};
  layout.terms = takes_pieces(p.matmul) ? p.matmul.depth : 1;
  layout.total_bytes = kSumBytes;
  p.matmul.describe(layout);
  return layout;
}

Region footprint(const void* params, int32_t input, const Work& work) {
  const Range depth = depth_of(params_of(params).matmul, work);
  if (input == 1) return {{0, 1}, work.region.channels, depth};
  return {work.region.rows, depth, {0, 1}};
}

// Points `product` at the patches for `rows`, gathering them if the loop needs that.
void set_patches(const MatmulParams& m, const Operands& operands, Range rows, Range depth,
                 Matmul& product) {
  const View& in = operands.inputs[0];
  product.pixels = rows.size();
  product.patches = in.at(rows.begin, depth.begin, 0);
  product.patch_step = in.row_stride;
  if (m.patch_count == 0) return;
  const int32_t patch_bytes = m.patch_bytes(depth.size());
  if (patch_bytes != depth.size() * m.patch_element_bytes()) {
    m.clear_patches(operands.scratch, rows.size() * patch_bytes);
  }
  m.loops->gather({product.patches, operands.scratch, 1, rows.size(), depth.size(), 0,
                   in.row_stride, 0, patch_bytes},
                  m.weighting.input_zero_point);
  product.patches = operands.scratch;
  product.patch_step = patch_bytes;
}

Status run(const void* params, const Operands& operands, const Work& work) {
  const MatmulParams& m = params_of(params).matmul;
  const Region& region = work.region;
  const View& out = operands.output;
  const Range depth = depth_of(m, work);
  Matmul product = m.product(operands, region.channels, depth);
  product.raw_sums = depth.end < m.depth;
  product.out_step = out.row_stride;

  // In pieces, each row's sums so far stand in for the bias, so rows go one at a time.
  const bool in_pieces = depth.size() < m.depth;
  const int32_t most_rows = in_pieces ? 1 : m.patch_count > 0 ? m.patch_count : INT32_MAX;
  Range rows;
  for (int32_t row = region.rows.begin; row < region.rows.end; row = rows.end) {
    rows = out.unwrapped(operands.inputs[0].unwrapped(region.rows.piece(row, most_rows)));
    set_patches(m, operands, rows, depth, product);
    product.out = out.at(row, 0, region.channels.begin);
    if (in_pieces) {
      uint8_t* sums =
          operands.totals + (row - region.rows.begin) * region.channels.size() * kSumBytes;
      if (depth.begin > 0) product.channels.bias = sums;
      if (product.raw_sums) product.out = sums;
    }
    m.loops->multiply(product);
  }
  return {};
}

void fill_tables(const void* params, const uint8_t* model, const uint8_t* weights,
                 uint8_t* tables) {
  params_of(params).matmul.fill_tables(model, weights, tables);
}

}  // namespace

constexpr Kernel kFullyConnectedKernel{layout, footprint, run, fill_tables};

}  // namespace tarn

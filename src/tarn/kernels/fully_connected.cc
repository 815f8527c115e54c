#include "tarn/kernels/fully_connected.h"

namespace tarn {
namespace {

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
  layout.total_bytes = p.matmul.weighting.sum_bytes();
  p.matmul.describe(layout);
  return layout;
}

Region footprint(const void* params, int32_t input, const Work& work) {
  const Range depth = depth_of(params_of(params).matmul, work);
  if (input == 1) return {{0, 1}, work.region.channels, depth};
  return {work.region.rows, depth, {0, 1}};
}

Status run(const void* params, const Operands& operands, const Work& work) {
  const MatmulParams& m = params_of(params).matmul;
  const Region& region = work.region;
  const View& in = operands.inputs[0];
  const View& out = operands.output;
  const Range depth = depth_of(m, work);
  Matmul product = m.product(operands, region.channels, depth);
  product.raw_sums = depth.end < m.depth;
  product.out_step = out.row_stride;

  // In pieces, each row's sums so far stand in for the bias, so rows go one at a time.
  const bool in_pieces = depth.size() < m.depth;
  Range rows;
  for (int32_t row = region.rows.begin; row < region.rows.end; row = rows.end) {
    rows = out.unwrapped(in.unwrapped({row, in_pieces ? row + 1 : region.rows.end}));
    product.out = out.at(row, 0, region.channels.begin);
    if (in_pieces) {
      uint8_t* sums = operands.totals +
                      (row - region.rows.begin) * region.channels.size() * m.weighting.sum_bytes();
      if (depth.begin > 0) product.channels.bias = sums;
      if (product.raw_sums) product.out = sums;
    }
    m.multiply(product, in.at(row, depth.begin, 0), rows.size(), in.row_stride, operands.scratch);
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

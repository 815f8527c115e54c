#include "tarn/kernels/pooling/pool.h"

#include "tarn/kernels/core/blocks.h"

namespace tarn {
namespace {

// Reduces a group's input rows into `region` of `accumulators`. Each output takes `tap_columns`
// columns, starting from `first_column` and moving on by `stride`.
TARN_INLINE_FOR_SPEED void reduce_group(const PoolParams& p, const PoolMicroKernels& k,
                                        const View& in, const RowGroup& group, int32_t first_column,
                                        int32_t stride, int32_t tap_columns,
                                        const View& accumulators, const Region& region,
                                        float factor = 1) {
  const Reducer& s = p.reducer;
  Fold fold{block_of(nullptr, p.window.y.stride * in.row_stride, stride * in.column_stride,
                     accumulators, region),
            0,
            tap_columns,
            in.row_stride,
            in.column_stride,
            s.input.zero_point,
            false};
  flatten(fold, in.element_bytes, accumulators.element_bytes);
  const int32_t end = group.first_input_row + group.taps.size();
  for (int32_t row = group.first_input_row; row < end; row += fold.tap_rows) {
    fold.in = in.at(row, first_column, region.channels.begin);
    fold.tap_rows = in.unwrapped({row, end}).size();
    if (row + fold.tap_rows == end) fold.factor = factor;
    k.reduce->fold(fold);
    fold.merge = true;
  }
}

// One call and no scratch for each set of alike windows, where the back end has a micro-kernel for
// that. False if it declined any of them.
bool average_at_once(const PoolParams& p, const PoolMicroKernels& k, const View& in,
                     const View& out, const Region& region) {
  const Slide& x = p.window.x;
  bool done = true;
  p.window.for_each_row_group(region.rows, in, out, [&](const RowGroup& group) {
    p.window.for_each_column_group(region.columns, [&](Range columns, Range taps) {
      const uint8_t* first =
          in.at(group.first_input_row, x.start(columns.begin) + taps.begin, region.channels.begin);
      Fold fold{block_of(first, p.window.y.stride * in.row_stride, x.stride * in.column_stride, out,
                         {group.rows, columns, region.channels}),
                group.taps.size(),
                taps.size(),
                in.row_stride,
                in.column_stride,
                0,
                false};
      flatten(fold, in.element_bytes, out.element_bytes);
      done = done && k.reduce->average(fold);
    });
  });
  return done;
}

TARN_INLINE bool averages_at_once(const PoolParams& p, const PoolMicroKernels& k, const View& in,
                                  const View& out, const Region& region) {
  return p.at_once && in.line_buffer_rows == 0 && average_at_once(p, k, in, out, region);
}

// Each caller names itself, and so gets a copy of its own that the compiler will inline whole.
template <auto kCaller>
void pool_directly(const PoolParams& p, const PoolMicroKernels& k, const View& in, const View& out,
                   const Region& block, uint8_t* scratch) {
  const Reducer& s = p.reducer;
  const Slide& x = p.window.x;
  p.window.for_each_row_group(block.rows, in, out, [&](const RowGroup& group) {
    p.window.for_each_column_group(block.columns, [&](Range columns, Range taps) {
      const Region part{group.rows, columns, block.channels};
      const int32_t first_column = x.start(columns.begin) + taps.begin;
      const int32_t cells = group.taps.size() * taps.size();
      const View own = View::of(scratch, part, s.accumulator_bytes());
      const View& accumulators = s.has_wider_accumulators() ? own : out;
      const bool by_factor = s.finishes_by_factor();
      reduce_group(p, k, in, group, first_column, x.stride, taps.size(), accumulators, part,
                   by_factor ? 1.0F / static_cast<float>(cells) : 1.0F);
      if (s.finishes && !by_factor)
        s.finish_block(*k.finish, block_of(accumulators, out, part), cells);
    });
  });
}

// The windows of a few neighbouring output rows all meet at one pivot row. A running reduction
// upward from it and another downward give every one of them. Nothing is subtracted, so this serves
// maxima and floats as well as integer sums.
void scan_rows(const PoolParams& p, const PoolMicroKernels& k, const View& in, const View& band,
               const Region& inside) {
  const Reducer& s = p.reducer;
  const Slide& y = p.window.y;
  Region part = inside;
  for (int32_t row = inside.rows.begin; row < inside.rows.end; row = part.rows.end) {
    const int32_t batch = p.window.batch_of(row);
    const int32_t first = row - batch * y.output;
    const int32_t count = min(min(y.taps / y.stride + 1, y.output - first), inside.rows.end - row);
    const Range reach = y.footprint({first, first + count});
    const int32_t pivot = y.footprint({first, first + 1}).end;
    const uint8_t* above_pivot =
        in.at(batch * y.input + pivot - 1, inside.columns.begin, inside.channels.begin);

    part.rows = {row, row + count};
    Block block = block_of(above_pivot, 0, in.column_stride, band, part);
    block.rows = 1;
    flatten(block, in.element_bytes, band.element_bytes);

    Scan up{block,    pivot - reach.begin, pivot - y.start(first + count - 1),
            y.stride, s.input.zero_point,  false};
    up.rows = count;
    up.out += (count - 1) * band.row_stride;
    up.in_row_step = -in.row_stride;
    up.out_row_step = -band.row_stride;
    k.reduce->scan(up);
    if (reach.end == pivot) continue;

    Scan down{block, reach.end - pivot, y.stride, y.stride, s.input.zero_point, true};
    down.rows = count - 1;
    down.in += in.row_stride;
    down.out += band.row_stride;
    down.in_row_step = in.row_stride;
    down.out_row_step = band.row_stride;
    k.reduce->scan(down);
  }
}

// Fills the band with each column's vertical reduction. Its columns in the padding get the
// identity.
void reduce_down(const PoolParams& p, const PoolMicroKernels& k, const View& in, const View& band,
                 const Region& box) {
  Region inside = box;
  inside.columns = {max(box.columns.begin, int32_t{0}), min(box.columns.end, p.window.x.input)};
  const Range paddings[] = {{box.columns.begin, inside.columns.begin},
                            {inside.columns.end, box.columns.end}};
  for (const Range columns : paddings) {
    if (columns.empty()) continue;
    Fold fill{block_of(band, band, {box.rows, columns, box.channels}), 0, 0, 0, 0, 0, false};
    flatten(fill, band.element_bytes, band.element_bytes);
    k.combine->fold(fill);
  }
  if (p.running && in.line_buffer_rows == 0) {
    scan_rows(p, k, in, band, inside);
    return;
  }
  p.window.for_each_row_group(box.rows, in, band, [&](const RowGroup& group) {
    inside.rows = group.rows;
    reduce_group(p, k, in, group, inside.columns.begin, 1, 1, band, inside);
  });
}

// Reduces along the band into `block` of `accumulators`. After each level, a cell of the band
// covers `radix` times as many columns, so the window needs that many times fewer taps.
void reduce_across(const PoolParams& p, const PoolMicroKernels& k, const View& band,
                   const View& accumulators, const Region& block) {
  const int32_t bytes = band.element_bytes;
  Fold last{block_of(band.data, band.row_stride, p.window.x.stride * band.column_stride,
                     accumulators, block),
            1,
            p.window.x.taps,
            0,
            band.column_stride,
            0,
            false};
  flatten(last, bytes, bytes);
  int32_t band_bytes = block.rows.size() * band.row_stride;
  for (int32_t level = 0; level < p.levels; ++level) {
    const int32_t radix = radix_for(last.tap_columns);
    if (last.tap_columns % radix != 0) {
      Fold rest = last;
      rest.tap_columns = last.tap_columns % radix;
      rest.in += (last.tap_columns - rest.tap_columns) * last.tap_column_step;
      k.combine->fold(rest);
      last.merge = true;
    }
    // The band goes as one line. Cells that straddle two of its rows are never read again.
    band_bytes -= (radix - 1) * last.tap_column_step;
    const Block line{band.data, band.data, 1, 1, band_bytes / bytes, 0, 0, 0, 0};
    k.combine->fold({line, 1, radix, 0, last.tap_column_step, 0, false});
    last.tap_columns /= radix;
    last.tap_column_step *= radix;
  }
  k.combine->fold(last);
}

// For each lane of a row of `block`, 1 / the number of its window's columns inside the tensor.
void fill_shares(const PoolParams& p, const Region& block, uint8_t* shares) {
  p.window.for_each_column_group(block.columns, [&](Range columns, Range taps) {
    const float share = 1.0F / static_cast<float>(taps.size());
    const int32_t lanes = columns.size() * block.channels.size();
    for (int32_t lane = 0; lane < lanes; ++lane) store(shares, lane, share);
    shares += lanes * kBytes<float>;
  });
}

void finish_band(const PoolParams& p, const PoolMicroKernels& k, const View& accumulators,
                 const View& out, const Region& block, const uint8_t* shares) {
  const Reducer& s = p.reducer;
  if (!s.is_mean) {
    s.finish_block(*k.finish, block_of(accumulators, out, block), 1);
    return;
  }
  p.window.for_each_row_group(block.rows, View{}, out, [&](const RowGroup& group) {
    if (shares != nullptr) {
      MapParams params = s.finish_params(group.taps.size());
      params.lane_shares = shares;
      Block rows = block_of(accumulators, out, {group.rows, block.columns, block.channels});
      rows.lanes *= rows.pixels;
      rows.pixels = 1;
      k.finish_each->map(rows, params);
      return;
    }
    p.window.for_each_column_group(block.columns, [&](Range columns, Range taps) {
      s.finish_block(*k.finish, block_of(accumulators, out, {group.rows, columns, block.channels}),
                     group.taps.size() * taps.size());
    });
  });
}

// A strip is any number of rows of at most the block's columns and channels.
void pool_strip(const PoolParams& p, const PoolMicroKernels& k, const View& in, const View& out,
                const Region& strip, uint8_t* scratch) {
  const Reducer& s = p.reducer;
  uint8_t* shares = nullptr;
  if (k.finish_each != nullptr && out.column_stride == strip.channels.size() * out.element_bytes) {
    shares =
        scratch + p.scratch_bytes - strip.columns.size() * strip.channels.size() * kBytes<float>;
    fill_shares(p, strip, shares);
  }
  const int32_t first_column = p.window.x.start(strip.columns.begin);
  const Range band_columns{first_column, first_column + p.band_width(strip.columns.size())};
  Region block = strip;
  for (int32_t row = strip.rows.begin; row < strip.rows.end; row = block.rows.end) {
    block.rows = out.unwrapped(strip.rows.piece(row, p.block.rows));
    const Region box{block.rows, band_columns, block.channels};
    const View band = View::of(scratch, box, s.accumulator_bytes());
    reduce_down(p, k, in, band, box);
    const View own =
        View::of(scratch + box.count() * s.accumulator_bytes(), block, s.accumulator_bytes());
    const View& accumulators = s.has_wider_accumulators() ? own : out;
    reduce_across(p, k, band, accumulators, block);
    if (s.finishes) finish_band(p, k, accumulators, out, block, shares);
  }
}

const PoolParams& params_of(const void* params) { return *static_cast<const PoolParams*>(params); }

Layout layout(const void* params) {
  const PoolParams& p = params_of(params);
  Layout layout;
  layout.inputs[0] = p.window.input_extent(p.channels);
  layout.output = p.window.output_extent(p.channels);
  layout.scratch_bytes = p.scratch_bytes;
  layout.rounds_by_region = p.reducer.rounds();
  return layout;
}

Region footprint(const void* params, int32_t /*input*/, const Work& work) {
  return params_of(params).window.footprint(work.region, work.region.channels);
}

template <auto kRun>
Status run(const void* params, const Operands& operands, const Work& work) {
  kRun(params_of(params), operands.all_micro_kernels<PoolMicroKernels>(), operands.inputs[0],
       operands.output, work.region, operands.scratch);
  return {};
}

}  // namespace

void run_small_pool(const PoolParams& p, const PoolMicroKernels& k, const View& in, const View& out,
                    const Region& region, uint8_t* /*scratch*/) {
  if (!kSmallCode && averages_at_once(p, k, in, out, region)) return;
  alignas(8) uint8_t accumulators[kSmallPoolAccumulatorBytes];
  for_each_block(region, p.block, [&](const Region& block) {
    pool_directly<run_small_pool>(p, k, in, out, block, accumulators);
  });
}

void run_pool(const PoolParams& p, const PoolMicroKernels& k, const View& in, const View& out,
              const Region& region, uint8_t* scratch) {
  if (averages_at_once(p, k, in, out, region)) return;
  if (k.combine == nullptr) {
    for_each_block(region, p.block, [&](const Region& block) {
      pool_directly<run_pool>(p, k, in, out, block, scratch);
    });
  } else {
    for_each_block(region, {region.rows.size(), p.block.columns, p.block.channels},
                   [&](const Region& strip) { pool_strip(p, k, in, out, strip, scratch); });
  }
}

constexpr Kernel kPoolKernel{layout, footprint, run<run_pool>};
constexpr Kernel kSmallPoolKernel{layout, footprint, run<run_small_pool>};

}  // namespace tarn

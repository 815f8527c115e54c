#include "tarn/kernels/pooling/pool_indices.h"

#include "tarn/backends/portable/copy.h"
#include "tarn/backends/portable/loops.h"
#include "tarn/base/exact_float.h"
#include "tarn/kernels/core/blocks.h"

namespace tarn {
namespace {

// ---- Finding the positions. ----

const PoolIndicesParams& indices_params(const void* params) {
  return *static_cast<const PoolIndicesParams*>(params);
}

// Copies each tap of all the part's windows into one run, so that the search has long vectors.
void find_positions(const PoolIndicesParams& p, const Operands& operands, const RowGroup& group,
                    Range column_taps, const Region& part) {
  const View& in = operands.inputs[0];
  const Slide& x = p.window.x;
  const int32_t count = part.count();
  const int32_t pixel_bytes = part.channels.size() * in.element_bytes;
  uint8_t* const winners = operands.scratch;
  uint8_t* const taps = winners + count * kBytes<int32_t>;
  uint8_t* to = taps;
  for (int32_t row = 0; row < group.taps.size(); ++row) {
    for (int32_t tap = column_taps.begin; tap < column_taps.end;
         ++tap, to += count * in.element_bytes) {
      portable::copy_pixels({in.at(group.first_input_row + row, x.start(part.columns.begin) + tap,
                                   part.channels.begin),
                             to, part.rows.size(), part.columns.size(), part.channels.size(),
                             p.window.y.stride * in.row_stride, x.stride * in.column_stride,
                             part.columns.size() * pixel_bytes, pixel_bytes},
                            pixel_bytes);
    }
  }
  const int32_t width = column_taps.size();
  operands.micro_kernel<SearchLoop>().search({{taps, winners, 1, 1, count, 0, 0, 0, 0},
                                              group.taps.size() * width,
                                              count * in.element_bytes,
                                              kBytes<int32_t>});

  const int32_t first = group.taps.begin * x.taps + column_taps.begin;
  const int32_t cut = x.taps - width;
  const int32_t lanes = part.channels.size();
  const bool as_floats = p.as_floats;
  portable::for_each_pixel(
      block_of(View::of(winners, part, kBytes<int32_t>), operands.output, part),
      [=](const uint8_t* from, uint8_t* out) {
        for (int32_t lane = 0; lane < lanes; ++lane) {
          const auto winner = load<int32_t>(from, lane);
          const int32_t position = first + winner + (cut == 0 ? 0 : winner / width * cut);
          // MediaPipe adds the tenth, so that a GPU's truncation is safe.
          as_floats ? store(out, lane, static_cast<float>(position) + 0.1F)
                    : store(out, lane, position);
        }
      });
}

Layout indices_layout(const void* params) {
  const PoolIndicesParams& p = indices_params(params);
  Layout layout;
  layout.inputs[0] = p.window.input_extent(p.channels);
  layout.output = p.window.output_extent(p.channels);
  layout.scratch_bytes = p.block.count() * p.scratch_bytes_each();
  return layout;
}

Region indices_footprint(const void* params, int32_t /*input*/, const Work& work) {
  return indices_params(params).window.footprint(work.region, work.region.channels);
}

Status run_indices(const void* params, const Operands& operands, const Work& work) {
  const PoolIndicesParams& p = indices_params(params);
  for_each_block(work.region, p.block, [&](const Region& block) {
    p.window.for_each_row_group(
        block.rows, operands.inputs[0], operands.output, [&](const RowGroup& group) {
          p.window.for_each_column_group(block.columns, [&](Range columns, Range taps) {
            find_positions(p, operands, group, taps, {group.rows, columns, block.channels});
          });
        });
  });
  return {};
}

// ---- Unpooling. ----

const UnpoolParams& unpool_params(const void* params) {
  return *static_cast<const UnpoolParams*>(params);
}

Layout unpool_layout(const void* params) {
  const UnpoolParams& p = unpool_params(params);
  Layout layout;
  layout.inputs[0] = layout.inputs[1] = {p.batches * p.y.input, p.x.input, p.channels};
  layout.output = {p.batches * p.y.output, p.x.output, p.channels};
  layout.input_count = 2;
  return layout;
}

Region unpool_footprint(const void* params, int32_t /*input*/, const Work& work) {
  const UnpoolParams& p = unpool_params(params);
  return {p.y.input_rows_of(work.region.rows), p.x.inputs_of(work.region.columns),
          work.region.channels};
}

// -1 if it is none of the window's.
int32_t read_position(const UnpoolParams& p, const uint8_t* positions, int32_t lane) {
  const int32_t cells = p.y.taps * p.x.taps;
  if (!p.has_floats) {
    const auto position = load<int32_t>(positions, lane);
    return position >= 0 && position < cells ? position : -1;
  }
  const auto position = load<float>(positions, lane);
  const bool is_inside = !is_nan(position) && position >= 0 && position < static_cast<float>(cells);
  return is_inside ? static_cast<int32_t>(position) : -1;
}

// T has the elements' size.
template <class T>
Status unpool_row(const UnpoolParams& p, const Operands& operands, int32_t row,
                  const Region& region) {
  const View& out = operands.output;
  const Range channels = region.channels;
  for (int32_t column = region.columns.begin; column < region.columns.end; ++column) {
    uint8_t* const to = out.at(row, column, channels.begin);
    for (int32_t lane = 0; lane < channels.size(); ++lane) store(to, lane, static_cast<T>(p.zero));
  }
  const int32_t batch = row / p.y.output;
  const Range rows = p.y.input_rows_of({row, row + 1});
  const Range columns = p.x.inputs_of(region.columns);
  for (int32_t in_row = rows.begin; in_row < rows.end; ++in_row) {
    const int32_t tap_row =
        row - batch * p.y.output + p.y.pad - (in_row - batch * p.y.input) * p.y.stride;
    if (tap_row < 0 || tap_row >= p.y.taps) continue;
    for (int32_t in_column = columns.begin; in_column < columns.end; ++in_column) {
      const uint8_t* const values = operands.inputs[0].at(in_row, in_column, channels.begin);
      const uint8_t* const positions = operands.inputs[1].at(in_row, in_column, channels.begin);
      for (int32_t lane = 0; lane < channels.size(); ++lane) {
        const int32_t position = read_position(p, positions, lane);
        if (position < 0) return kIndexOutsideWindow;
        const int32_t tap = position - tap_row * p.x.taps;
        if (tap < 0 || tap >= p.x.taps) continue;
        const int32_t column = in_column * p.x.stride - p.x.pad + tap;
        if (column < region.columns.begin || column >= region.columns.end) continue;
        store(out.at(row, column, channels.begin), lane, load<T>(values, lane));
      }
    }
  }
  return {};
}

Status run_unpool(const void* params, const Operands& operands, const Work& work) {
  const int32_t bytes = operands.output.element_bytes;
  const auto unpool = bytes == 1   ? unpool_row<int8_t>
                      : bytes == 2 ? unpool_row<int16_t>
                                   : unpool_row<int32_t>;
  for (int32_t row = work.region.rows.begin; row < work.region.rows.end; ++row) {
    TARN_TRY(unpool(unpool_params(params), operands, row, work.region));
  }
  return {};
}

}  // namespace

Status prepare_pool_indices(const Window& window, int32_t channels, Type type, bool as_floats,
                            int32_t scratch_limit, Chooser& chooser, PoolIndicesParams* params,
                            const SearchLoop** micro_kernel) {
  TARN_TRY(check_indexed_window(window));
  *params = {window, channels, {}, static_cast<uint8_t>(size_of(type)), as_floats};
  params->block = block_within(window.output_extent(channels),
                               max(scratch_limit / params->scratch_bytes_each(), int32_t{1}));
  *micro_kernel = chooser.choose(&Backend::search, SearchKind{FoldOp::kMax, lane_of(type)});
  return *micro_kernel == nullptr ? kNoMicroKernel : Status{};
}

constexpr Kernel kPoolIndicesKernel{indices_layout, indices_footprint, run_indices};
constexpr Kernel kUnpoolKernel{unpool_layout, unpool_footprint, run_unpool};

}  // namespace tarn

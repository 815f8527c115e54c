#include "tarn/kernels/convolution/planar_depthwise.h"

#include "tarn/backends/portable/copy.h"

namespace tarn {
namespace {

// Micro-kernels take this many outputs of a line at a time.
constexpr int32_t kBlockOutputs = 4;
// With fewer, the set-up for each channel costs more than the shared loads save.
constexpr int32_t kFewestPixels = 12;

int32_t span_of(const Slide& slide, int32_t outputs) {
  return (outputs - 1) * slide.stride + slide.taps;
}

// How a layer's planes lie in its scratch.
class PlaneRoom {
 public:
  explicit PlaneRoom(const PlanarDepthwiseParams& p)
      : position_bytes(p.interleaves ? Planes::kInterleavedBytes : kBytes<int16_t>),
        count(p.interleaves
                  ? 1
                  : min(p.depthwise.requantization.channel_count / p.depthwise.depth_multiplier,
                        Planes::kMaxCount)),
        plane_bytes_((p.scratch_bytes - Planes::kSpareBytes) / count) {}

  int32_t position_bytes;
  int32_t count;

  int32_t line_bytes(const Slide& along, int32_t outputs) const {
    return (span_of(along, outputs) * position_bytes + 3) & -4;
  }

  bool can_be_lines(const Slide& along, const Slide& across) const {
    return along.dilation == 1 && across.dilation == 1 && along.stride <= 2 &&
           across.stride <= across.taps + 1 && along.taps <= Planes::kMaxTapsInLine &&
           across.taps <= Planes::kMaxTapLines &&
           across.taps * line_bytes(along, kBlockOutputs) <= plane_bytes_;
  }

  // The most outputs along a line, of `length`, that a tile should have.
  int32_t outputs_along(const Slide& along, const Slide& across, int32_t length,
                        int32_t lines) const {
    // The lines that two tiles share are copied twice, so a tile should have several of its own.
    constexpr int32_t kWantedLines = 4;
    const int32_t longest =
        (plane_bytes_ / span_of(across, min(lines, kWantedLines)) & -4) / position_bytes;
    const int32_t fitting = (longest - along.taps) / along.stride + 1;
    return fitting >= length ? length : max(fitting & -kBlockOutputs, kBlockOutputs);
  }

  // The most lines of `length` outputs whose inputs fit a plane.
  int32_t outputs_across(const Slide& along, const Slide& across, int32_t length) const {
    return (plane_bytes_ / line_bytes(along, length) - across.taps) / across.stride + 1;
  }

 private:
  int32_t plane_bytes_;
};

// A region's tiles, whose lines are either its rows or its columns.
class Tiles {
 public:
  Tiles(const PlanarDepthwiseParams& params, const Operands& operands, bool lines_are_columns)
      : p_(params.depthwise),
        operands_(operands),
        lines_are_columns_(lines_are_columns),
        along_(lines_are_columns ? p_.window.y : p_.window.x),
        across_(lines_are_columns ? p_.window.x : p_.window.y),
        room_(params) {}

  // The rows are of one batch, and don't wrap in the output.
  void convolve(const Region& region) const {
    const Range along = lines_are_columns_ ? region.rows : region.columns;
    const Range across = lines_are_columns_ ? region.columns : region.rows;
    const int32_t length = room_.outputs_along(along_, across_, along.size(), across.size());
    Extent tile{room_.outputs_across(along_, across_, length), length, region.channels.size()};
    if (lines_are_columns_) swap(tile.rows, tile.columns);
    for_each_block(region, tile, [this](const Region& part) { convolve_tile(part); });
  }

 private:
  Planes describe(const Region& tile) const {
    const Window& w = p_.window;
    const View& out = operands_.output;
    const int32_t weight_step = operands_.inputs[1].column_stride;
    Planes job;
    job.across = {tile.rows.size(), w.y.taps, w.y.stride, w.x.taps * weight_step, out.row_stride};
    job.along = {tile.columns.size(), w.x.taps, w.x.stride, weight_step, out.column_stride};
    if (lines_are_columns_) swap(job.across, job.along);
    job.planes = operands_.scratch;
    job.line_step = room_.line_bytes(along_, job.along.outputs);
    job.plane_step = span_of(across_, job.across.outputs) * job.line_step;
    job.depth_multiplier = p_.depth_multiplier;
    return job;
  }

  void convolve_tile(const Region& tile) const {
    const auto& micro_kernel = operands_.micro_kernel<DepthwiseLoop>();
    const Window& w = p_.window;
    const View& in = operands_.inputs[0];
    Planes job = describe(tile);
    // What is never copied stays zero for all the channels, and is the padding.
    portable::fill_bytes(operands_.scratch, 0, room_.count * job.plane_step + Planes::kSpareBytes);

    const Region inside = w.footprint(tile, {});
    const int32_t batch = w.batch_of(tile.rows.begin);
    const int32_t top = batch * w.y.input + w.y.start(tile.rows.begin - batch * w.y.output);
    const int32_t row_step = lines_are_columns_ ? room_.position_bytes : job.line_step;
    const int32_t column_step = lines_are_columns_ ? job.line_step : room_.position_bytes;
    uint8_t* const corner =
        operands_.scratch + (inside.columns.begin - w.x.start(tile.columns.begin)) * column_step;

    Channels channels =
        p_.requantization.channels_from(tile.channels.begin, operands_.constants, operands_.tables);
    p_.requantization.use_fed_bias(operands_, tile.channels.begin, &channels);
    const int32_t multiplier = p_.depth_multiplier;
    for (int32_t first = tile.channels.begin; first < tile.channels.end; first += job.lanes) {
      const int32_t input = first / multiplier;
      job.phase = first - input * multiplier;
      job.lanes =
          min(tile.channels.end - first,
              micro_kernel.interleaves ? Planes::kMaxCount : room_.count * multiplier - job.phase);
      job.channels = channels.from(first - tile.channels.begin);
      const int32_t planes = divide_up(job.phase + job.lanes, multiplier);
      for (Range rows{0, inside.rows.begin}; rows.end < inside.rows.end;) {
        rows = in.unwrapped({rows.end, inside.rows.end});
        Block block{in.at(rows.begin, inside.columns.begin, input),
                    corner + (rows.begin - top) * row_step,
                    rows.size(),
                    inside.columns.size(),
                    planes,
                    in.row_stride,
                    in.column_stride,
                    job.line_step,
                    room_.position_bytes};
        if (lines_are_columns_) {
          swap(block.rows, block.pixels);
          swap(block.in_row_step, block.in_pixel_step);
        }
        micro_kernel.spread(block, job);
      }
      job.weights = operands_.inputs[1].at(0, 0, first);
      job.out = operands_.output.at(tile.rows.begin, tile.columns.begin, first);
      micro_kernel.convolve_planes(job);
    }
  }

  const DepthwiseParams& p_;
  const Operands& operands_;
  bool lines_are_columns_;
  const Slide& along_;
  const Slide& across_;
  PlaneRoom room_;
};

// About how long a micro-kernel takes over lines of `length`: whole blocks, each over the window's
// lines in pairs of taps, and a cost for starting a line.
int64_t cost_of_lines(const Slide& along, const Slide& across, int32_t length, int32_t lines) {
  const int32_t block = across.taps * (along.taps / 2 + 2) + 4;
  return (int64_t{divide_up(length, kBlockOutputs)} * block + 4) * lines;
}

bool prefers_columns(const PlanarDepthwiseParams& p, int32_t rows, int32_t columns) {
  const Slide& y = p.depthwise.window.y;
  const Slide& x = p.depthwise.window.x;
  const PlaneRoom room(p);
  if (!room.can_be_lines(y, x)) return false;
  return !room.can_be_lines(x, y) ||
         cost_of_lines(y, x, rows, columns) < cost_of_lines(x, y, columns, rows);
}

const PlanarDepthwiseParams& params_of(const void* params) {
  return *static_cast<const PlanarDepthwiseParams*>(params);
}

Layout layout(const void* params) {
  Layout layout = kDepthwiseKernel.layout(params);
  layout.scratch_bytes = max(layout.scratch_bytes, params_of(params).scratch_bytes);
  return layout;
}

Region footprint(const void* params, int32_t input, const Work& work) {
  return kDepthwiseKernel.footprint(params, input, work);
}

Status run(const void* params, const Operands& operands, const Work& work) {
  const PlanarDepthwiseParams& p = params_of(params);
  const Window& window = p.depthwise.window;
  const Range all = work.region.rows;
  Work part = work;
  Range& rows = part.region.rows;
  const int32_t columns = work.region.columns.size();
  for (int32_t row = all.begin; row < all.end; row = rows.end) {
    rows = operands.output.unwrapped(
        {row, min(all.end, (window.batch_of(row) + 1) * window.y.output)});
    if (rows.size() * columns < kFewestPixels) {
      TARN_TRY(kDepthwiseKernel.run(params, operands, part));
    } else {
      Tiles(p, operands, prefers_columns(p, rows.size(), columns)).convolve(part.region);
    }
  }
  return {};
}

}  // namespace

bool PlanarDepthwiseParams::prepare(int32_t scratch_limit) {
  const Requantization& r = depthwise.requantization;
  const Slide& y = depthwise.window.y;
  const Slide& x = depthwise.window.x;
  const bool is_usual =
      r.element == Lane::kI8 || (r.element == Lane::kI16 && r.rounds_once && !r.wide);
  if (!is_usual || !r.shrinks || int64_t{y.output} * x.output < kFewestPixels) return false;
  scratch_bytes = scratch_limit;
  const PlaneRoom room(*this);
  if (!room.can_be_lines(x, y) && !room.can_be_lines(y, x)) return false;
  // Enough for the whole image, with its lines either way, and at least a block in each.
  const int64_t rows = min(span_of(y, max(y.output, kBlockOutputs)) + 1, scratch_limit);
  const int64_t columns = min(span_of(x, max(x.output, kBlockOutputs)) + 1, scratch_limit);
  const int64_t whole = rows * columns * room.position_bytes * room.count + Planes::kSpareBytes;
  scratch_bytes = static_cast<int32_t>(min<int64_t>(whole, scratch_limit));
  return true;
}

constexpr Kernel kPlanarDepthwiseKernel{layout, footprint, run};

}  // namespace tarn

#include "tarn/compiler/schedule/tiles.h"

namespace tarn {
namespace {

constexpr int32_t kOperands = Tiling::kOutput + 1;

// What a tile costs to set up, and a piece of a copy to start, in bytes moved.
constexpr int64_t kTileCost = 256;
constexpr int64_t kPieceCost = 2;

// The same in cycles on a Cortex-M4, to compare with going untiled. Copying a byte takes about one.
// A convolution also loses what neighbouring rows would have shared.
constexpr int64_t kTileCycles = 2500;
constexpr int64_t kConvolutionTileCycles = 6000;

// Past this, checking the tiles would hold up loading, and setting them up the inference.
constexpr int64_t kMaxTiles = 1 << 22;

int32_t halved(int32_t size) { return size == 1 ? 0 : divide_up(size, int32_t{2}); }

// Whether the kernel has this operand, and it lies outside fast memory.
bool is_slow(const TileJob& job, const Layout& layout, int32_t operand) {
  const bool exists = operand == Tiling::kOutput ||
                      (operand < layout.input_count && layout.inputs[operand].count() != 0);
  return exists && job.slow[operand];
}

// What a convolution copies into patches. It does that again for each block of its channels.
int64_t im2col_bytes(const Layout& layout) {
  const Extent& all = layout.output;
  // A depthwise layer's weights have no row for each channel, and it makes no patches.
  const Extent& weights = layout.inputs[1];
  if (!layout.has_weights || layout.scratch_bytes == 0 || weights.columns != all.channels) return 0;
  return int64_t{all.rows} * all.columns * weights.channels;
}

int64_t tile_count(const Layout& layout, const Tiling& t) {
  const Extent& all = layout.output;
  return int64_t{divide_up(all.channels, t.tile.channels)} *
         divide_up(all.columns, t.tile.columns) * divide_up(all.rows, t.tile.rows) *
         divide_up(layout.reduction_extent, t.reduction_extent);
}

class TileSearch {
 public:
  TileSearch(const TileJob& job, Range room, int32_t alignment)
      : job_(job), layout_(job.kernel->layout(job.params)), room_(room), alignment_(alignment) {
    for (int32_t operand = 0; operand < kOperands; ++operand) {
      staged_[operand] = is_slow(job, layout_, operand);
    }
  }

  Tiling best() {
    Tiling tiling = search();
    if (tiling.tile.rows == 0 && layout_.has_weights && (staged_[1] || staged_[2])) {
      staged_[1] = staged_[2] = false;
      if (staged_[0] || staged_[Tiling::kOutput]) tiling = search();
    }
    return tiling;
  }

 private:
  // The largest footprint of any tile, per operand.
  struct Needs {
    Extent operands[kOperands];
  };

  int32_t element_bytes(int32_t operand) const { return job_.element_bytes[operand]; }

  void include(const Work& work, Needs& needs) const {
    for (int32_t operand = 0; operand < kOperands; ++operand) {
      if (!staged_[operand]) continue;
      const Region region =
          operand == Tiling::kOutput ? work.region : job_.footprint(operand, work);
      Extent& most = needs.operands[operand];
      most = {max(most.rows, region.rows.size()), max(most.columns, region.columns.size()),
              max(most.channels, region.channels.size())};
    }
  }

  // A quick look at a tile in the middle, clear of the padding.
  Needs sample(const Tiling& t) const {
    const auto middle = [](int32_t all, int32_t size) {
      return Range{0, all}.piece((all / size - 1 + all / size % 2) / 2 * size, size);
    };
    const Extent& all = layout_.output;
    Needs needs;
    include({{middle(all.rows, t.tile.rows), middle(all.columns, t.tile.columns),
              middle(all.channels, t.tile.channels)},
             middle(layout_.reduction_extent, t.reduction_extent)},
            needs);
    return needs;
  }

  Needs measure(const Tiling& t) const {
    const TileWalk walk(layout_, t);
    Needs needs;
    Work work = walk.first();
    do {
      include(work, needs);
    } while (walk.advance(&work));
    return needs;
  }

  // Rows in an input's line buffer beyond one tile's: as many as the next tile brings in.
  int32_t rows_ahead(const Tiling& t, int32_t operand, const Extent& need) const {
    const Extent& all = layout_.inputs[operand];
    if (need.count() == all.count()) return 0;
    if (t.reduction_extent < layout_.reduction_extent || need.rows == all.rows) return need.rows;
    return min(need.rows, divide_up(all.rows, layout_.output.rows) * t.tile.rows);
  }

  // Gives each staged operand its place. False if they don't fit.
  bool lay_out(const Needs& needs, Tiling& t) const {
    const int64_t line = alignment_;
    int64_t offset = room_.begin;
    for (int32_t operand = 0; operand < kOperands; ++operand) {
      if (!staged_[operand]) continue;
      const Extent& need = needs.operands[operand];
      const int64_t stride = round_up(int64_t{need.row_elements()} * element_bytes(operand), line);
      int64_t rows = need.rows;
      if (t.overlapped)
        rows += operand == Tiling::kOutput ? need.rows : rows_ahead(t, operand, need);
      offset = round_up<int64_t>(offset, element_bytes(operand));
      if (offset + rows * stride > room_.end) return false;
      t.operands[operand] = {static_cast<int32_t>(offset), static_cast<int32_t>(stride),
                             static_cast<int32_t>(rows)};
      offset += rows * stride;
    }
    if (t.reduction_extent == layout_.reduction_extent || layout_.accumulator_bytes == 0)
      return true;
    offset = round_up<int64_t>(offset, min(layout_.accumulator_bytes, int32_t{8}));
    t.accumulators = static_cast<uint32_t>(offset);
    return offset + int64_t{t.tile.count()} * layout_.accumulator_bytes <= room_.end;
  }

  int64_t cost(const Needs& needs, const Tiling& t) const {
    const Extent& all = layout_.output;
    const int64_t channel_blocks = divide_up(all.channels, t.tile.channels);
    const int64_t strips = channel_blocks * divide_up(all.columns, t.tile.columns);
    const int64_t tiles = tile_count(layout_, t);
    if (tiles > kMaxTiles) return INT64_MAX;
    int64_t traffic = 0;
    for (int32_t operand = 0; operand < kOperands; ++operand) {
      if (!staged_[operand]) continue;
      const Extent& need = needs.operands[operand];
      const bool output = operand == Tiling::kOutput;
      const Extent& whole = output ? all : layout_.inputs[operand];
      int64_t rows = strips * whole.rows;
      if (operand != 0 && !output && layout_.has_weights) rows = channel_blocks;
      if (!output && t.reduction_extent < layout_.reduction_extent) rows = tiles * need.rows;
      if (need.count() == whole.count()) rows = whole.rows;
      const int64_t pieces = need.channels == whole.channels ? 1 : need.columns;
      traffic +=
          rows * (int64_t{need.row_elements()} * element_bytes(operand) + pieces * kPieceCost);
    }
    // Overlapping hides some of the copying, but that is not worth much more of it.
    return tiles * kTileCost + (t.overlapped ? traffic - traffic / 8 : traffic) +
           (channel_blocks - 1) * im2col_bytes(layout_);
  }

  // Takes the candidate if it fits and is the cheapest so far. False if it doesn't fit.
  bool consider(Tiling t) {
    const Needs guess = sample(t);
    if (!lay_out(guess, t)) return false;
    if (cost(guess, t) >= best_cost_) return true;
    const Needs needs = measure(t);
    if (!lay_out(needs, t)) return false;
    if (cost(needs, t) < best_cost_) {
      best_cost_ = cost(needs, t);
      best_ = t;
    }
    return true;
  }

  // Tries the longest reduction extent that fits in a tile of one row.
  void consider_row(int32_t columns, int32_t channels, bool overlapped) {
    Tiling t;
    t.tile = {1, columns, channels};
    t.overlapped = overlapped;
    for (t.reduction_extent = layout_.reduction_extent; t.reduction_extent != 0 && !consider(t);)
      t.reduction_extent = halved(t.reduction_extent);
  }

  Tiling search() {
    const Extent& all = layout_.output;
    best_ = {};
    best_cost_ = INT64_MAX;
    for (int32_t channels = all.channels; channels != 0; channels = halved(channels)) {
      for (int32_t columns = all.columns; columns != 0; columns = halved(columns)) {
        consider_row(columns, channels, true);
        consider_row(columns, channels, false);
      }
      if (layout_.whole_channels) break;
    }
    // Then as many rows as fit.
    for (Tiling t = best_; t.tile.rows != 0 && t.tile.rows < all.rows;) {
      t.tile.rows = t.tile.rows > all.rows / 2 ? all.rows : 2 * t.tile.rows;
      if (!consider(t)) break;
    }
    return best_;
  }

  const TileJob& job_;
  Layout layout_;
  Range room_;
  int32_t alignment_;
  bool staged_[kOperands];
  Tiling best_;
  int64_t best_cost_ = INT64_MAX;
};

}  // namespace

TileJob tile_job(const Instance& instance, const Step& step) {
  const Program& program = *instance.program;
  const Span<const Source> inputs = program.inputs(step);
  const auto is_outside_banks = [&](Source source) {
    return !source.is_value() || program.values()[source.index()].space < Space::kBank;
  };
  TileJob job{&instance.kernel(step), program.at(step.params), {}, {}};
  for (int32_t input = 0; input < min(inputs.size, kMaxInputViews); ++input) {
    job.element_bytes[input] = step.input_bytes[input];
    job.slow[input] = is_outside_banks(inputs[input]);
  }
  job.element_bytes[Tiling::kOutput] = program.values()[step.first_output].element_bytes;
  job.slow[Tiling::kOutput] = is_outside_banks(Source::value(step.first_output));
  return job;
}

bool wants_tiles(const TileJob& job) {
  const Layout layout = job.kernel->layout(job.params);
  if (layout.input_count == 0 || !layout.divisible || layout.output.count() == 0) return false;
  for (int32_t operand = 0; operand < kOperands; ++operand) {
    if (is_slow(job, layout, operand)) return true;
  }
  return false;
}

Tiling plan_tiles(const TileJob& job, Range room, int32_t cache_line_bytes) {
  if (!wants_tiles(job)) return {};
  return TileSearch(job, room, max(cache_line_bytes, int32_t{1})).best();
}

// Untiled, each byte is taken to cross once, as it does through a cache.
int64_t cycles_saved(const TileJob& job, const Tiling& tiling, uint32_t slow_cycles) {
  if (tiling.tile.rows == 0) return 0;
  const Layout layout = job.kernel->layout(job.params);
  int64_t staged_bytes = 0;
  for (int32_t operand = 0; operand < kOperands; ++operand) {
    if (tiling.operands[operand].rows == 0) continue;
    const Extent& all = operand == Tiling::kOutput ? layout.output : layout.inputs[operand];
    staged_bytes += int64_t{all.count()} * job.element_bytes[operand];
  }
  constexpr uint32_t kMaxSlowCycles = 1 << 16;  // So that sums over a model can't overflow.
  const int64_t further_blocks = divide_up(layout.output.channels, tiling.tile.channels) - 1;
  const bool is_convolution = layout.has_weights && layout.output.rows > 1;
  const int64_t tile_cycles = is_convolution ? kConvolutionTileCycles : kTileCycles;
  const auto moved = static_cast<int64_t>(count_bytes_moved(job, tiling));
  return min(staged_bytes, moved) * min(slow_cycles, kMaxSlowCycles) - moved -
         tile_count(layout, tiling) * tile_cycles - 2 * further_blocks * im2col_bytes(layout);
}

Tiling plan_tiles_that_pay(TileJob job, Range room, int32_t cache_line_bytes,
                           uint32_t slow_cycles) {
  Tiling tiling = plan_tiles(job, room, cache_line_bytes);
  if (cycles_saved(job, tiling, slow_cycles) > 0) return tiling;
  if (!job.kernel->layout(job.params).has_weights) return {};
  job.slow[1] = job.slow[2] = false;
  tiling = plan_tiles(job, room, cache_line_bytes);
  return cycles_saved(job, tiling, slow_cycles) > 0 ? tiling : Tiling{};
}

uint64_t count_bytes_moved(const TileJob& job, const Tiling& tiling) {
  const Layout layout = job.kernel->layout(job.params);
  uint64_t bytes = 0;
  if (tiling.operands[Tiling::kOutput].rows != 0) {
    bytes = layout.output.count() * job.element_bytes[Tiling::kOutput];
  }
  const TileWalk walk(layout, tiling);
  for (int32_t input = 0; input < layout.input_count; ++input) {
    if (tiling.operands[input].rows == 0) continue;
    Staged staged;
    Work work = walk.first();
    do {
      const Region needed = job.footprint(input, work);
      bytes += Region{staged.missing(needed), needed.columns, needed.channels}.count() *
               job.element_bytes[input];
      staged.advance(needed, tiling.operands[input].rows);
    } while (walk.advance(&work));
  }
  return bytes;
}

}  // namespace tarn

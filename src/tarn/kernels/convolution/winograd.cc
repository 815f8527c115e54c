#include "tarn/kernels/convolution/winograd.h"

#include "tarn/backends/portable/copy.h"

namespace tarn {
namespace {

constexpr int32_t kPositions = Winograd::kPositions;
constexpr int32_t kTiles = Winograd::kTiles;
constexpr int32_t kPanelChannels = Winograd::kPanelChannels;

const WinogradParams& params_of(const void* params) {
  return *static_cast<const WinogradParams*>(params);
}

// Twice the usual G, which has halves.
constexpr int8_t kWeightTransform[4][3] = {{2, 0, 0}, {1, 1, 1}, {1, -1, 1}, {0, 0, 2}};

void fill_tables(const TableSources& sources, uint8_t* tables) {
  const WinogradParams& p = params_of(sources.params);
  const int32_t depth = p.input_channels;
  memset(tables, 0, p.weight_bytes());
  for (int32_t channel = 0; channel < p.requantization.channel_count; ++channel) {
    uint8_t* const panel = tables + channel / kPanelChannels * p.panel_bytes();
    for (int32_t i = 0; i < kPositions * depth; ++i) {
      const int32_t position = i / depth;
      const uint8_t* const taps = sources.weights + channel * 9 * depth + i % depth;
      int32_t sum = 0;
      for (int32_t tap = 0; tap < 9; ++tap) {
        sum += kWeightTransform[position / 4][tap / 3] * kWeightTransform[position % 4][tap % 3] *
               load<int8_t>(taps, tap * depth);
      }
      const int32_t place = Winograd::place_of(i);
      store(panel, (place / 2 * kPanelChannels + channel % kPanelChannels) * 2 + place % 2,
            static_cast<int16_t>(sum));
    }
  }
  p.requantization.fill_table(sources.constants, tables + p.weight_bytes());
}

// The scratch has the transformed tiles, a pixel of padding, and one for outputs that aren't
// wanted.
struct Scratch {
  int32_t padding;
  int32_t unwanted;
  int32_t bytes;

  explicit Scratch(const WinogradParams& p)
      : padding(kPositions * p.input_channels * kTiles * kBytes<int16_t>),
        unwanted(padding + p.input_channels),
        bytes(unwanted + p.requantization.channel_count) {}
};

// Collects a region's tiles, and computes them in pairs.
class TilePairs {
 public:
  TilePairs(const WinogradParams& p, const Operands& operands, const Region& region)
      : p_(p),
        operands_(operands),
        micro_kernels_(*operands.micro_kernel<MatmulLoops>().winograd),
        region_(region),
        scratch_(p) {
    job_.inputs = operands.scratch;
    job_.depth = p.input_channels;
    job_.channels =
        p.requantization.channels_from(0, operands.constants, operands.tables + p.weight_bytes());
    portable::fill_bytes(operands.scratch + scratch_.padding,
                         static_cast<uint8_t>(p.requantization.input_zero_point), job_.depth);
  }

  // One or two rows of one batch. Only inputs that the region's own outputs need are read.
  void add_rows(Range rows) {
    const Window& w = p_.window;
    const View& in = operands_.inputs[0];
    const View& out = operands_.output;
    const Region needed = w.footprint({rows, region_.columns, region_.channels}, {});
    const int32_t batch = w.batch_of(rows.begin);
    const int32_t top = batch * w.y.input + w.y.start(rows.begin - batch * w.y.output);
    const uint8_t* lines[4];
    for (int32_t i = 0; i < 4; ++i) {
      lines[i] = has(needed.rows, top + i) ? in.at(top + i, needed.columns.begin, 0) : nullptr;
    }
    const bool has_all_lines = needed.rows.size() == 4;
    uint8_t* const outputs[] = {out.at(rows.begin, region_.columns.begin, 0),
                                out.at(rows.end - 1, region_.columns.begin, 0)};
    for (int32_t column = region_.columns.begin; column < region_.columns.end; column += 2) {
      const int32_t left = w.x.start(column) - needed.columns.begin;
      Winograd::Pixels pixels;
      if (has_all_lines && left >= 0 && left + 4 <= needed.columns.size()) {
        const int32_t step = in.column_stride;
        TARN_UNROLL for (int32_t i = 0; i < kPositions; ++i) {
          pixels[i] = lines[i / 4] + (left + i % 4) * step;
        }
      } else {
        find_pixels_at_edge(lines, left, needed.columns.size(), pixels);
      }
      micro_kernels_.transform(job_, pixels, operands_.scratch + count_ * 2 * kBytes<int16_t>);

      const int32_t step = out.column_stride;
      const int32_t offset = (column - region_.columns.begin) * step;
      uint8_t** const wanted = job_.outputs[count_];
      TARN_UNROLL for (int32_t y = 0; y < 2; ++y) {
        const bool has_row = y < rows.size();
        wanted[2 * y] = has_row ? outputs[y] + offset : unwanted();
        wanted[2 * y + 1] =
            has_row && column + 1 < region_.columns.end ? outputs[y] + offset + step : unwanted();
      }
      if (++count_ == kTiles) compute();
    }
  }

  void finish() {
    if (count_ == 0) return;
    // The missing tile gets zeros, so that its sums can't overflow.
    for (int32_t i = 1; i < kPositions * job_.depth; i += 2)
      store<uint32_t>(operands_.scratch, i, 0);
    for (uint8_t*& pixel : job_.outputs[1]) pixel = unwanted();
    compute();
  }

 private:
  static bool has(Range range, int32_t index) { return index >= range.begin && index < range.end; }

  // For a tile from the column `left` of lines that are `width` long, or null if they are padding.
  TARN_NOINLINE void find_pixels_at_edge(const uint8_t* const* lines, int32_t left, int32_t width,
                                         Winograd::Pixels& pixels) const {
    const uint8_t* const padding = operands_.scratch + scratch_.padding;
    const int32_t step = operands_.inputs[0].column_stride;
    const Range inside{max(-left, int32_t{0}), min(width - left, int32_t{4})};
    TARN_UNROLL for (const uint8_t*& pixel : pixels) pixel = padding;
    for (int32_t y = 0; y < 4; ++y) {
      if (lines[y] == nullptr) continue;
      for (int32_t x = inside.begin; x < inside.end; ++x)
        pixels[4 * y + x] = lines[y] + (left + x) * step;
    }
  }

  uint8_t* unwanted() const { return operands_.scratch + scratch_.unwanted; }

  TARN_NOINLINE void compute() {
    const Range channels = region_.channels;
    Winograd::Sums sums;
    for (int32_t first = channels.begin; first < channels.end;) {
      const int32_t panel = first / kPanelChannels;
      const int32_t end = min((panel + 1) * kPanelChannels, channels.end);
      job_.panel = operands_.tables + panel * p_.panel_bytes();
      micro_kernels_.multiply(job_, sums);
      micro_kernels_.finish(job_, sums, first, end);
      first = end;
    }
    count_ = 0;
  }

  const WinogradParams& p_;
  const Operands& operands_;
  const WinogradLoops& micro_kernels_;
  const Region& region_;
  const Scratch scratch_;
  Winograd job_;
  int32_t count_ = 0;
};

Layout layout(const void* params) {
  const WinogradParams& p = params_of(params);
  Layout layout;
  layout.inputs[0] = p.window.input_extent(p.input_channels);
  layout.output = p.window.output_extent(p.requantization.channel_count);
  p.requantization.describe_weights({1, layout.output.channels, 9 * p.input_channels}, layout);
  layout.scratch_bytes = Scratch(p).bytes;
  layout.table_bytes = p.weight_bytes() + p.requantization.table_bytes();
  layout.whole_channels = true;
  layout.prefers_row_pairs = true;
  return layout;
}

Region footprint(const void* params, int32_t input, const Work& work) {
  const WinogradParams& p = params_of(params);
  if (input == 1) return {{0, 1}, work.region.channels, {0, 9 * p.input_channels}};
  return p.window.footprint(work.region, {0, p.input_channels});
}

Status run(const void* params, const Operands& operands, const Work& work) {
  const WinogradParams& p = params_of(params);
  const Range all = work.region.rows;
  TilePairs tiles(p, operands, work.region);
  for (Range rows{0, all.begin}; rows.end < all.end;) {
    const int32_t batch_end = (p.window.batch_of(rows.end) + 1) * p.window.y.output;
    rows = Range{rows.end, min(all.end, batch_end)}.piece(rows.end, 2);
    tiles.add_rows(rows);
  }
  tiles.finish();
  return {};
}

}  // namespace

bool WinogradParams::is_possible() const {
  constexpr int32_t kMaxChannels = 4096;
  const Requantization& r = requantization;
  return r.element == Lane::kI8 && r.shrinks && !r.has_fed_bias() && window.y.is_dense(3) &&
         window.x.is_dense(3) && input_channels % Winograd::kDepthMultiple == 0 &&
         input_channels <= Winograd::kMaxDepth && r.channel_count <= kMaxChannels;
}

constexpr Kernel kWinogradKernel{layout, footprint, run};
constexpr TableFiller kWinogradTables{fill_tables};

}  // namespace tarn

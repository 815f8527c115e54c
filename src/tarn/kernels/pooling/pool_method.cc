// Methods are compared by a rough count of loads and stores.
#include "tarn/kernels/pooling/pool_method.h"

#include "tarn/kernels/core/blocks.h"

namespace tarn {
namespace {

// In loads of one vector.
constexpr int64_t kStoreCost = 2;
constexpr int64_t kCallCost = 60;

// Accumulators that are finished straight away should still be in the first-level cache.
constexpr int32_t kDirectScratchBytes = 8192;

// A method under consideration.
struct Candidate : PoolParams {
  PoolMicroKernels k;
};

int64_t vectors(const Candidate& p, int64_t lanes) {
  return divide_up<int64_t>(lanes, p.k.reduce->width);
}

// Vector operations for one tap of a row of outputs.
int64_t row_cost(const Candidate& p, const Extent& block) {
  if (p.window.x.stride == 1) return vectors(p, block.row_elements());
  return block.columns * vectors(p, block.channels);
}

int64_t block_count(const Candidate& p, const Extent& block) {
  return int64_t{divide_up(p.window.y.output, block.rows)} *
         divide_up(p.window.x.output, block.columns) * divide_up(p.channels, block.channels);
}

// How many differently cut windows there are along an axis.
int64_t group_count(const Slide& slide) {
  return min(slide.output, 1 + (slide.pad > 0 ? 2 * divide_up(slide.pad, slide.stride) : 0));
}

// The same, where the axis is also cut into blocks of `block` outputs.
int64_t piece_count(const Slide& slide, int32_t block) {
  return min<int64_t>(slide.output, group_count(slide) + divide_up(slide.output, block) - 1);
}

// Saturates, since the largest windows would overflow. They are never best reduced directly.
int64_t product(int64_t a, int64_t b) {
  return min<int64_t>(a, INT32_MAX) * min<int64_t>(b, INT32_MAX);
}

int64_t plan_direct(Candidate& p, int32_t scratch_limit) {
  const Window& w = p.window;
  const Extent whole = w.output_extent(p.channels);
  const Extent image{w.y.output, w.x.output, p.channels};
  p.block = whole;
  const bool finishes = p.reducer.finishes && !p.reducer.finishes_by_factor();
  if (finishes) {
    const bool in_scratch = p.reducer.has_wider_accumulators();
    const int32_t bytes =
        in_scratch ? min(scratch_limit, kDirectScratchBytes) : kDirectScratchBytes;
    p.block = block_within(whole, bytes / p.reducer.accumulator_bytes());
    if (in_scratch) p.scratch_bytes = p.block.count() * p.reducer.accumulator_bytes();
  }
  const int64_t calls = piece_count(w.y, p.block.rows) * piece_count(w.x, p.block.columns) *
                        divide_up(p.channels, p.block.channels);
  // Widening an element, or looping over a window too large to unroll, adds about half to its load.
  const int64_t cells = int64_t{w.y.taps} * w.x.taps;
  const int64_t taps = p.reducer.has_wider_accumulators() || cells > 9 ? cells + cells / 2 : cells;
  return product(image.rows * row_cost(p, image), taps + kStoreCost) +
         product(calls, finishes ? 2 * kCallCost : kCallCost);
}

struct BandBytes {
  int64_t each_row;
  int64_t shares;
};

BandBytes band_bytes(const Candidate& p) {
  const int64_t results = p.reducer.has_wider_accumulators() ? p.block.columns : 0;
  return {
      (p.band_width(p.block.columns) + results) * p.block.channels * p.reducer.accumulator_bytes(),
      p.k.finish_each != nullptr ? int64_t{p.block.row_elements()} * kBytes<float> : 0};
}

// Shrinks the block until a band of `wanted_rows` fits, or at least one row. False if none does.
bool fit_band(Candidate& p, int32_t wanted_rows, int32_t scratch_limit) {
  const Slide& x = p.window.x;
  const int32_t width = p.k.reduce->width;
  p.block = {1, x.output, p.channels};
  for (;;) {
    const BandBytes bytes = band_bytes(p);
    const int64_t rows = (scratch_limit - bytes.shares) / max<int64_t>(bytes.each_row, 1);
    // Splitting channels repeats no work, and splitting columns repeats the windows' overlap.
    const bool many_channels = p.block.channels >= max(8 * width, int32_t{16});
    const bool many_columns = int64_t{p.block.columns} * x.stride > 8 * int64_t{x.taps} &&
                              p.block.row_elements() > 16 * width;
    if (rows >= wanted_rows || (rows >= 1 && !many_channels && !many_columns)) {
      p.block.rows = static_cast<int32_t>(min<int64_t>(rows, p.window.y.output));
      p.scratch_bytes = static_cast<int32_t>(p.block.rows * bytes.each_row + bytes.shares);
      return true;
    }
    if (many_channels || (!many_columns && p.block.channels > width)) {
      p.block.channels = round_up(divide_up(p.block.channels, int32_t{2}), width);
    } else if (p.block.columns > 1) {
      p.block.columns = divide_up(p.block.columns, int32_t{2});
    } else {
      return false;
    }
  }
}

// Sets the number of levels, and returns the cost of one band row's horizontal pass.
int64_t plan_levels(Candidate& p) {
  const int64_t line = vectors(p, int64_t{p.band_width(p.block.columns)} * p.block.channels);
  const int64_t outputs = row_cost(p, p.block);
  const int64_t call = divide_up<int64_t>(kCallCost, p.block.rows);
  int32_t taps = p.window.x.taps;
  int64_t spent = 0;
  int64_t best = outputs * (taps + kStoreCost);
  for (uint8_t level = 1; taps > 5; ++level) {
    const int32_t radix = radix_for(taps);
    spent += line * (radix + kStoreCost) + call;
    if (taps % radix != 0) spent += outputs * (taps % radix + 1 + kStoreCost) + call;
    taps /= radix;
    if (spent + outputs * (taps + kStoreCost) < best) {
      best = spent + outputs * (taps + kStoreCost);
      p.levels = level;
    }
  }
  return best;
}

int64_t plan_separable(Candidate& p, int32_t scratch_limit) {
  const Slide& y = p.window.y;
  const int32_t sharing_rows = min(y.taps / y.stride + 1, y.output);
  const bool may_run = p.k.reduce->scan != nullptr && sharing_rows > 4;
  if (!fit_band(p, may_run ? sharing_rows : 1, scratch_limit)) return INT64_MAX;

  int64_t vertical = y.taps + kStoreCost;
  const int32_t group = min(sharing_rows, p.block.rows);
  const int64_t running = y.taps / group + y.stride + 1 + 2 * kStoreCost;
  p.running = may_run && running < vertical;
  if (p.running) vertical = running;

  const int64_t line = vectors(p, int64_t{p.band_width(p.block.columns)} * p.block.channels);
  const int64_t strips = block_count(p, {y.output, p.block.columns, p.block.channels});
  // Without finish_each, columns that the padding cuts are finished apart.
  const int64_t edges =
      p.reducer.is_mean && p.k.finish_each == nullptr ? group_count(p.window.x) - 1 : 0;
  const int64_t bands =
      int64_t{divide_up(y.output, p.block.rows)} * divide_up(p.channels, p.block.channels);
  const int64_t calls = 4 * block_count(p, p.block) + edges * bands + group_count(y) * strips;
  return product(strips * y.output, line * vertical + plan_levels(p)) + product(calls, kCallCost);
}

// The variant of the finishing micro-kernel that takes a count for each column, where it is exact.
const MapLoop* choose_finish_each(const Candidate& p, int32_t cells, Chooser& chooser) {
  const Reducer& s = p.reducer;
  const Slide& x = p.window.x;
  if (!s.is_mean || (x.pad == 0 && x.inside(x.output - 1).size() == x.taps)) return nullptr;
  MapKind kind{MapOp::kDivideEach, s.kind.total, s.kind.element};
  if (s.kind.element == Lane::kF32) {
    kind.op = s.finish_op == MapOp::kRoot ? MapOp::kRootEach : MapOp::kScaleEach;
  } else if (s.finish_op != MapOp::kDivide || cells > (s.element_bytes() == 1 ? 2048 : 16)) {
    return nullptr;
  }
  return chooser.choose(&Backend::map, kind);
}

int32_t cells_of(const Window& window) { return window.y.max_inside() * window.x.max_inside(); }

bool can_average_at_once(const ReducerSpec& spec, const Reducer& reducer, const FoldLoops& reduce) {
  return reduce.average != nullptr && reducer.finish_op == MapOp::kDivide &&
         spec.activation == Activation::kNone;
}

// What every method starts from. No float sum of the method is longer than `longest_sum`.
Status prepare_reducer(const ReducerSpec& spec, const Window& window, int32_t channels,
                       int32_t longest_sum, Chooser& chooser, PoolParams* params,
                       PoolMicroKernels* micro_kernels) {
  *params = {};
  *micro_kernels = {};
  params->window = window;
  params->channels = channels;
  chooser.set_method("direct");
  return params->reducer.prepare(spec, cells_of(window), longest_sum > kMaxFloatSum, chooser,
                                 micro_kernels);
}

}  // namespace

Status place_whole_windows(const Shape& shape, const PoolOptions& options, Window* window) {
  if (shape.rank != 4) {
    return {Code::kInvalidArgument,
            "the input's shape must have rank 4: [batch, height, width, channels]"};
  }
  if (shape.count() < 0) {
    return {Code::kInvalidArgument, "the input has a negative dimension, or is too large"};
  }
  *window = {shape[0],
             {shape[1], 0, options.window_height, options.stride_height},
             {shape[2], 0, options.window_width, options.stride_width}};
  TARN_TRY(window->y.place(options.padding));
  return window->x.place(options.padding);
}

Status place_pool(const Shape& shape, const PoolOptions& options, Window* window) {
  TARN_TRY(place_whole_windows(shape, options, window));
  window->y.trim();
  window->x.trim();
  return {};
}

bool is_global(const Window& w) {
  return w.y.output == 1 && w.x.output == 1 && w.y.taps == w.y.input && w.x.taps == w.x.input;
}

Status pool_spec(Pool kind, Type type, const PoolOptions& options, ReducerSpec* spec) {
  constexpr ReducerKind kKinds[] = {ReducerKind::kAverage, ReducerKind::kMax,
                                    ReducerKind::kRootMeanSquare};
  if (kind > Pool::kL2) return {Code::kInvalidArgument, "the kind of pool is unknown"};
  if (type != Type::kFloat32 && !is_quantized(type)) {
    return {Code::kUnsupported, "the element type must be float32, int8, uint8 or int16"};
  }
  *spec = {kKinds[static_cast<int>(kind)], type, options.input, options.output, options.activation};
  return {};
}

Status prepare_small_pool(const ReducerSpec& spec, const Window& window, int32_t channels,
                          int32_t /*scratch_limit*/, Chooser& chooser, PoolParams* params,
                          PoolMicroKernels* micro_kernels) {
  TARN_TRY(
      prepare_reducer(spec, window, channels, cells_of(window), chooser, params, micro_kernels));
  const Reducer& s = params->reducer;
  params->at_once = !kSmallCode && can_average_at_once(spec, s, *micro_kernels->reduce);
  params->block = block_within(
      window.output_extent(channels),
      s.has_wider_accumulators() ? kSmallPoolAccumulatorBytes / s.accumulator_bytes() : INT32_MAX);
  return {};
}

Status prepare_pool(const ReducerSpec& spec, const Window& window, int32_t channels,
                    int32_t scratch_limit, Chooser& chooser, PoolParams* params,
                    PoolMicroKernels* micro_kernels) {
  // Large windows are separable, so no sum is longer than a side.
  TARN_TRY(prepare_reducer(spec, window, channels, max(window.y.taps, window.x.taps), chooser,
                           params, micro_kernels));
  const Reducer& s = params->reducer;
  const int32_t cells = cells_of(window);
  params->at_once = can_average_at_once(spec, s, *micro_kernels->reduce) && cells <= 9;
  if (window.output_extent(channels).count() == 0) return {};

  // One candidate serves both methods in turn, to spare the stack.
  Candidate p{*params, *micro_kernels};
  const int64_t direct_cost = plan_direct(p, scratch_limit);
  *params = static_cast<const PoolParams&>(p);
  // Two passes can't beat four cells.
  if (cells <= 4 || p.at_once) return {};
  p.k.combine = chooser.choose(&Backend::fold, s.combining_kind(s.kind.total));
  p.k.finish_each = choose_finish_each(p, cells, chooser);
  if (p.k.combine != nullptr && plan_separable(p, scratch_limit) < direct_cost) {
    *params = static_cast<const PoolParams&>(p);
    *micro_kernels = p.k;
    chooser.set_method(p.running ? "separable, running" : "separable");
  }
  return {};
}

}  // namespace tarn

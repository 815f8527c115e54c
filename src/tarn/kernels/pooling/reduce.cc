#include "tarn/kernels/pooling/reduce.h"

#include "tarn/kernels/core/blocks.h"

namespace tarn {
namespace {

// Float sums go in pieces of this many elements, which bounds their rounding error.
constexpr int32_t kFloatPiece = 1024;

// Walking far down a narrow strip of long rows defeats the prefetcher, so large inputs are taken
// this many rows at a time.
constexpr int32_t kWideRowBytes = 1024;
constexpr int32_t kCachedBytes = 256 * 1024;
constexpr int32_t kWideRowPiece = 8;

// Micro-kernels keep four vectors of accumulators in flight.
int32_t full_lanes(const FoldLoops& micro_kernel) { return 4 * micro_kernel.width; }

// Whether wide vectors would be done with a float reduction before the calls that spreading it over
// a line of partial results takes.
bool is_brief(const ReduceParams& p, const FoldLoops& micro_kernel, int32_t lanes, int32_t taps) {
  constexpr int32_t kMaxTaps = 128;
  return !kSmallCode && micro_kernel.width >= 8 && p.reducer.kind.total == Lane::kF32 &&
         lanes >= 4 && taps <= kMaxTaps;
}

// Calls the micro-kernel on at most `piece` tap columns at a time. This changes `fold`.
TARN_INLINE_FOR_SPEED void reduce_in_pieces(void (*micro_kernel)(const Fold&), Fold& fold,
                                            int32_t piece) {
  for (int32_t left = fold.tap_columns; left > piece; left -= piece) {
    fold.tap_columns = piece;
    micro_kernel(fold);
    fold.in += piece * fold.tap_column_step;
    fold.tap_columns = left - piece;
    fold.merge = true;
  }
  micro_kernel(fold);
}

// How many pixels to accumulate side by side in the line of partial results. 0: don't use it.
int32_t spread_for(const ReduceParams& p, const ReduceMicroKernels& k, const Fold& fold) {
  constexpr int32_t kMinReductionExtent = 16;
  const int32_t room = p.line_bytes >> floor_log2(size_of(p.partial));
  if (k.to_partials == nullptr || fold.tap_columns < kMinReductionExtent || fold.lanes > room)
    return 0;
  if (is_brief(p, *k.reduce, fold.lanes, fold.tap_columns)) return 0;
  int32_t spread = 1;
  // Several pixels of decent width keep the vectors full as they are, and short reductions don't
  // repay the two calls for each pixel.
  const int32_t width = k.to_partials->width;
  const bool busy =
      fold.pixels >= 4 && (fold.lanes >= width / 2 || fold.tap_columns * fold.lanes < 8 * width);
  if (!busy && fold.tap_column_step == fold.lanes * p.reducer.element_bytes()) {
    const int32_t full = full_lanes(*k.to_partials);
    // Prefer a line of whole vectors. In a long line, one partly filled vector matters little.
    while ((spread * fold.lanes < full ||
            ((spread * fold.lanes & (width - 1)) != 0 && spread * fold.lanes < 4 * full)) &&
           2 * spread * fold.lanes <= room && 8 * spread <= fold.tap_columns) {
      spread *= 2;
    }
  }
  return spread > 1 || p.partial != p.reducer.kind.total ? spread : 0;
}

// Reduces one pixel of `fold` into the line of partial results, and then reduces the line.
void reduce_through_line(const ReduceParams& p, const ReduceMicroKernels& k, const Fold& fold,
                         const uint8_t* in, uint8_t* out, int32_t spread, uint8_t* line) {
  const Reducer& s = p.reducer;
  const int32_t most_rows = p.partial == Lane::kI16 && s.element_bytes() == 1
                                ? max_sum_in_16_bits(s.kind.element)
                                : kFloatPiece;
  const int32_t stride = fold.tap_column_step;
  Fold out_of_line{{line, out, 1, 1, fold.lanes, 0, 0, 0, 0}, 1, spread,    0,
                   fold.lanes * size_of(p.partial),           0, fold.merge};
  for (int32_t done = 0; done < fold.tap_columns;) {
    const int32_t count = min(fold.tap_columns - done, most_rows * spread);
    const int32_t rows = count >> floor_log2(spread);
    Fold into_line{{in + done * stride, line, 1, 1, spread * fold.lanes, 0, 0, 0, 0},
                   1,
                   rows,
                   0,
                   spread * stride,
                   fold.zero_point,
                   false};
    k.to_partials->fold(into_line);
    if (count > rows * spread) {
      into_line.in += rows * spread * stride;
      into_line.lanes = (count - rows * spread) * fold.lanes;
      into_line.tap_columns = 1;
      into_line.merge = true;
      k.to_partials->fold(into_line);
    }
    k.from_partials->fold(out_of_line);
    out_of_line.merge = true;
    done += count;
  }
}

// Picks the micro-kernel for a reduction with one row of taps.
TARN_SHARED_FOR_SIZE void reduce_elements(const ReduceParams& p, const ReduceMicroKernels& k,
                                          Fold&& fold, uint8_t* line) {
  const Reducer& s = p.reducer;
  const bool rounds = s.kind.total == Lane::kF32 && s.kind.op >= FoldOp::kSum;
  const int32_t piece = rounds ? kFloatPiece : INT32_MAX;
  if (fold.lanes == 1 && fold.tap_column_step == s.element_bytes() &&
      k.reduce->fold_runs != nullptr && k.to_partials == nullptr) {
    reduce_in_pieces(k.reduce->fold_runs, fold, rounds ? piece * k.reduce->width : piece);
    return;
  }
  const bool wide = fold.lanes * s.element_bytes() >= kWideRowBytes &&
                    fold.tap_columns * fold.tap_column_step > kCachedBytes;
  const int32_t spread = wide ? 0 : spread_for(p, k, fold);
  if (spread == 0) {
    reduce_in_pieces(k.reduce->fold, fold, wide ? kWideRowPiece : piece);
    return;
  }
  for (int32_t row = 0; row < fold.rows; ++row) {
    for (int32_t pixel = 0; pixel < fold.pixels; ++pixel) {
      reduce_through_line(p, k, fold, fold.in + row * fold.in_row_step + pixel * fold.in_pixel_step,
                          fold.out + row * fold.out_row_step + pixel * fold.out_pixel_step, spread,
                          line);
    }
  }
}

// The reduction of `count` input columns, from `column` on, into the accumulators of `region`. Each
// further output column starts `run` input columns later.
TARN_SHARED_FOR_SIZE Fold job_for(const ReduceParams& p, const View& in, const View& accumulators,
                                  const Region& region, int32_t column, int32_t count, int32_t run,
                                  bool merge) {
  Fold fold{block_of(in.at(region.rows.begin, column, region.channels.begin), in.row_stride,
                     run * in.column_stride, accumulators, region),
            1,
            count,
            0,
            in.column_stride,
            p.reducer.input.zero_point,
            merge};
  flatten(fold, in.element_bytes, accumulators.element_bytes);
  return fold;
}

// Whether reduce_elements would take all of this work in one call of the micro-kernel.
bool is_one_plain_call(const ReduceParams& p, const ReduceMicroKernels& k, const Work& work) {
  const ReduceShape& shape = p.shape;
  return shape.middle_rank == 1 && work.reduction.size() == shape.reduction_extent &&
         shape.reduction_extent > 0 && shape.reduction_extent <= kFloatPiece &&
         (shape.input.channels >= full_lanes(*k.reduce) ||
          is_brief(p, *k.reduce, shape.input.channels, shape.reduction_extent)) &&
         shape.input.row_elements() * p.reducer.element_bytes() <= kCachedBytes;
}

// Whether to try the micro-kernel that sums and divides in one pass. As in pools, it is for few
// taps.
bool averages_at_once(const ReduceParams& p, const ReduceMicroKernels& k, const Work& work) {
  const Reducer& s = p.reducer;
  return k.reduce->average != nullptr && s.finish_op == MapOp::kDivide &&
         p.shape.reduction_extent <= 9 && is_one_plain_call(p, k, work) &&
         s.kind.element == Lane::kI8 && s.limits.low == INT8_MIN && s.limits.high == INT8_MAX;
}

// With kept axes between the reduced ones, inputs lie at a fixed stride only within the innermost
// reduced axis, and outputs only within the kept axis before it.
TARN_NOINLINE void accumulate_interleaved(const ReduceParams& p, const ReduceMicroKernels& k,
                                          const View& in, const View& accumulators,
                                          const Region& region, Range reduction, uint8_t* line) {
  const ReduceShape& shape = p.shape;
  const int32_t run = shape.middle[shape.middle_rank - 1];
  const int32_t neighbours = shape.middle[shape.middle_rank - 2];
  Region part = region;
  for (int32_t x = region.columns.begin; x < region.columns.end; x = part.columns.end) {
    part.columns = region.columns.piece(x, neighbours - x % neighbours);
    for (int32_t term = reduction.begin; term < reduction.end;) {
      const int32_t count = reduction.piece(term, run - term % run).size();
      reduce_elements(
          p, k, job_for(p, in, accumulators, part, shape.column(x, term), count, run, term > 0),
          line);
      term += count;
    }
  }
}

// Accumulates part of the reduction extent for `region`, whose rows don't wrap. The first part
// starts the accumulators, and the last turns them into results.
TARN_INLINE_FOR_SPEED void reduce_region(const ReduceParams& p, const ReduceMicroKernels& k,
                                         const View& in, const View& accumulators, const View& out,
                                         const Region& region, Range reduction, uint8_t* line) {
  const Reducer& s = p.reducer;
  if (p.shape.reduction_extent == 0) {
    k.reduce->fold({block_of(accumulators, accumulators, region), 0, 0, 0, 0, 0, false});
  } else if (p.shape.middle_rank == 1) {
    reduce_elements(p, k,
                    job_for(p, in, accumulators, region, reduction.begin, reduction.size(), 0,
                            reduction.begin > 0),
                    line);
  } else {
    accumulate_interleaved(p, k, in, accumulators, region, reduction, line);
  }
  if (s.finishes && reduction.end == p.shape.reduction_extent) {
    s.finish_block(*k.finish, block_of(accumulators, out, region), p.shape.reduction_extent);
  }
}

// Cuts the region where line buffers wrap, and into blocks whose accumulators fit the scratch.
TARN_NOINLINE void reduce_in_parts(const ReduceParams& p, const ReduceMicroKernels& k,
                                   const View& in, const View& out, const Work& work,
                                   uint8_t* scratch, uint8_t* kept_accumulators) {
  const Reducer& s = p.reducer;
  const bool kept = work.reduction.size() < p.shape.reduction_extent;
  const Extent everything{INT32_MAX, INT32_MAX, INT32_MAX};
  for_each_block(work.region, !s.finishes || kept ? everything : p.block, [&](const Region& block) {
    const View accumulators = !s.finishes
                                  ? out
                                  : View::of(kept ? kept_accumulators : scratch + p.line_bytes,
                                             block, s.accumulator_bytes());
    for_each_unwrapped(block, in, out, [&](const Region& part) {
      reduce_region(p, k, in, accumulators, out, part, work.reduction, scratch);
    });
  });
}

const ReduceParams& params_of(const void* params) {
  return *static_cast<const ReduceParams*>(params);
}

Layout layout(const void* params) {
  const ReduceParams& p = params_of(params);
  Layout layout;
  layout.inputs[0] = p.shape.input;
  layout.output = p.shape.output();
  layout.reduction_extent = p.shape.reduction_extent;
  layout.accumulator_bytes = p.reducer.finishes ? p.reducer.accumulator_bytes() : 0;
  layout.scratch_bytes = p.scratch_bytes;
  layout.divisible = p.shape.reduction_extent > 0;
  layout.rounds_by_region = p.reducer.rounds();
  return layout;
}

Region footprint(const void* params, int32_t /*input*/, const Work& work) {
  const ReduceShape& shape = params_of(params).shape;
  const Range columns = work.region.columns;
  return {work.region.rows,
          {shape.column(columns.begin, work.reduction.begin),
           shape.column(columns.end - 1, work.reduction.end - 1) + 1},
          work.region.channels};
}

Status run(const void* params, const Operands& operands, const Work& work) {
  run_reduce(params_of(params), operands.all_micro_kernels<ReduceMicroKernels>(),
             operands.inputs[0], operands.output, work, operands.scratch, operands.accumulators);
  return {};
}

void choose_partials(ReduceParams& p, ReduceMicroKernels& k, int32_t scratch_limit,
                     Chooser& chooser) {
  const Reducer& s = p.reducer;
  // Scalar micro-kernels gain nothing, unless it keeps them from adding doubles.
  const bool doubles = s.kind.total == Lane::kF64;
  const bool runs = p.shape.input.channels == 1 && k.reduce->fold_runs != nullptr;
  if (!doubles && (k.reduce->width == 1 || runs)) return;
  const bool narrow = s.kind.op == FoldOp::kSum && s.element_bytes() == 1;
  p.partial = narrow ? Lane::kI16 : doubles ? Lane::kF32 : s.kind.total;
  k.to_partials = chooser.choose(&Backend::fold, FoldKind{s.kind.op, s.kind.element, p.partial});
  k.from_partials = chooser.choose(&Backend::fold, s.combining_kind(p.partial));
  if (k.to_partials == nullptr || k.from_partials == nullptr) {
    k.to_partials = k.from_partials = nullptr;
    return;
  }
  const int32_t wanted =
      max(8 * full_lanes(*k.to_partials), p.partial != s.kind.total ? p.shape.input.channels : 0);
  const int32_t lanes = min(min(wanted, p.shape.input.row_elements()), scratch_limit / 32 * 8);
  p.line_bytes = min(round_up(lanes * size_of(p.partial), int32_t{16}), scratch_limit / 32 * 16);
}

}  // namespace

ReduceShape::ReduceShape(const Shape& shape, int32_t axes) : input{1, 1, 1} {
  int32_t kept = 1;
  for (int32_t axis = 0; axis < shape.rank; ++axis) {
    const int32_t size = shape[axis];
    if ((axes >> axis & 1) == 0 || size == 1) {
      kept *= size;
      continue;
    }
    if (middle_rank == 0) {
      input.rows = kept;
      middle[middle_rank++] = 1;
    } else if (kept != 1) {
      kept_columns *= kept;
      middle[middle_rank++] = kept;
      middle[middle_rank++] = 1;
    }
    kept = 1;
    middle[middle_rank - 1] *= size;
    reduction_extent *= size;
  }
  if (middle_rank == 0) middle[middle_rank++] = 1;
  input.columns = reduction_extent * kept_columns;
  input.channels = kept;
}

int32_t ReduceShape::column(int32_t output_column, int32_t term) const {
  int32_t column = 0;
  int32_t stride = 1;
  for (int32_t axis = middle_rank - 1; axis > 0; --axis) {
    int32_t& index = axis % 2 == 0 ? term : output_column;
    column += index % middle[axis] * stride;
    index /= middle[axis];
    stride *= middle[axis];
  }
  return column + term * stride;
}

Shape reduced_shape(const Shape& shape, int32_t axes, bool keep_dims) {
  Shape result;
  for (int32_t axis = 0; axis < shape.rank; ++axis) {
    const bool reduced = (axes >> axis & 1) != 0;
    if (!reduced || keep_dims) result.dims[result.rank++] = reduced ? 1 : shape[axis];
  }
  return result;
}

Status prepare_reduce(const ReducerSpec& spec, const ReduceShape& shape, int32_t scratch_limit,
                      Chooser& chooser, ReduceParams* params, ReduceMicroKernels* micro_kernels) {
  ReduceParams& p = *params = {};
  ReduceMicroKernels& k = *micro_kernels = {};
  p.shape = shape;
  TARN_TRY(p.reducer.prepare(spec, shape.reduction_extent, shape.reduction_extent > kMaxFloatSum,
                             chooser, &k));
  chooser.set_method(shape.input.channels == 1 ? "along runs" : "across lanes");
  choose_partials(p, k, scratch_limit, chooser);
  p.scratch_bytes = p.line_bytes;
  if (p.reducer.finishes) {
    const int32_t accumulator_bytes = p.reducer.accumulator_bytes();
    p.block = block_within(shape.output(), (scratch_limit - p.line_bytes) / accumulator_bytes);
    p.scratch_bytes += p.block.count() * accumulator_bytes;
  }
  return {};
}

void run_reduce(const ReduceParams& p, const ReduceMicroKernels& k, const View& in, const View& out,
                const Work& work, uint8_t* scratch, uint8_t* kept_accumulators) {
  const Reducer& s = p.reducer;
  const Region& region = work.region;
  // Small reductions take little longer than the calls around them, so the usual case is direct.
  if (kSmallCode || kOptimizesSize || in.line_buffer_rows != 0 || out.line_buffer_rows != 0)
    return reduce_in_parts(p, k, in, out, work, scratch, kept_accumulators);
  if (!s.finishes) return reduce_region(p, k, in, out, out, region, work.reduction, scratch);
  if (s.finishes_by_factor() && is_one_plain_call(p, k, work)) {
    Fold fold = job_for(p, in, out, region, 0, p.shape.reduction_extent, 0, false);
    fold.factor = 1.0F / static_cast<float>(p.shape.reduction_extent);
    return k.reduce->fold(fold);
  }
  if (averages_at_once(p, k, work) &&
      k.reduce->average(job_for(p, in, out, region, 0, p.shape.reduction_extent, 0, false))) {
    return;
  }
  if (work.reduction.size() < p.shape.reduction_extent || region.count() > p.block.count()) {
    return reduce_in_parts(p, k, in, out, work, scratch, kept_accumulators);
  }
  reduce_region(p, k, in, View::of(scratch + p.line_bytes, region, s.accumulator_bytes()), out,
                region, work.reduction, scratch);
}

constexpr Kernel kReduceKernel{layout, footprint, run};

}  // namespace tarn

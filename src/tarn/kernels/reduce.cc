#include "tarn/kernels/reduce.h"

#include "tarn/kernels/blocks.h"

namespace tarn {
namespace {

// Float sums go in pieces of this many terms, which bounds their rounding error.
constexpr int32_t kFloatPiece = 1024;

// Adding up too many pieces would lose that again, so their total is then a double. Pieces are
// short where the innermost reduced axis is, or where a schedule cuts them so.
bool is_long_sum(const ReduceShape& shape) {
  return shape.terms > 32 * kFloatPiece ||
         shape.terms / max(shape.middle[shape.middle_rank - 1], int32_t{1}) > 2 * kFloatPiece;
}

// Walking far down a narrow strip of long rows defeats the prefetcher, so large inputs are taken
// this many rows at a time.
constexpr int32_t kWideRowBytes = 1024;
constexpr int32_t kCachedBytes = 256 * 1024;
constexpr int32_t kWideRowPiece = 8;

// The loops keep four vectors of totals in flight.
int32_t full_lanes(const FoldLoops& loops) { return 4 * loops.width; }

// Runs `fold` with at most `piece` of its tap columns at a time.
void fold_in_pieces(void (*loop)(const Fold&), Fold fold, int32_t piece) {
  for (int32_t left = fold.tap_columns;; left -= piece) {
    fold.tap_columns = min(left, piece);
    loop(fold);
    if (left <= piece) return;
    fold.in += piece * fold.tap_column_step;
    fold.merge = true;
  }
}

// How many terms to lay side by side in the line of partials. 0: don't use it.
int32_t spread_for(const ReduceParams& p, const Fold& fold) {
  constexpr int32_t kFewestTerms = 16;
  const int32_t room = p.line_bytes / size_of(p.partial);
  if (p.to_partials == nullptr || fold.tap_columns < kFewestTerms || fold.lanes > room) return 0;
  int32_t spread = 1;
  if (fold.tap_column_step == fold.lanes * p.statistic.element_bytes()) {
    const int32_t full = full_lanes(*p.to_partials);
    while (spread * fold.lanes % full != 0 && spread * fold.lanes < 4 * full &&
           2 * spread * fold.lanes <= room && 8 * spread <= fold.tap_columns) {
      spread *= 2;
    }
  }
  return spread > 1 || p.partial != p.statistic.kind.total ? spread : 0;
}

// One pixel of `fold`, by way of the line.
void fold_through_line(const ReduceParams& p, const Fold& fold, int32_t spread, uint8_t* line) {
  const Statistic& s = p.statistic;
  const int32_t most_rows = p.partial == Lane::kI16 && s.element_bytes() == 1
                                ? terms_in_16_bits(s.kind.element)
                                : kFloatPiece;
  const int32_t step = fold.tap_column_step;
  Fold out_of_line{{line, fold.out, 1, 1, fold.lanes, 0, 0, 0, 0},
                   1,
                   spread,
                   0,
                   fold.lanes * size_of(p.partial),
                   0,
                   fold.merge};
  for (int32_t done = 0; done < fold.tap_columns;) {
    const int32_t count = min(fold.tap_columns - done, most_rows * spread);
    const int32_t rows = count / spread;
    Fold into_line{{fold.in + done * step, line, 1, 1, spread * fold.lanes, 0, 0, 0, 0},
                   1,
                   rows,
                   0,
                   spread * step,
                   fold.zero_point,
                   false};
    p.to_partials->fold(into_line);
    if (count > rows * spread) {
      into_line.in += rows * spread * step;
      into_line.lanes = (count - rows * spread) * fold.lanes;
      into_line.tap_columns = 1;
      into_line.merge = true;
      p.to_partials->fold(into_line);
    }
    p.from_partials->fold(out_of_line);
    out_of_line.merge = true;
    done += count;
  }
}

// Picks the loop for a fold with one row of taps.
void fold_terms(const ReduceParams& p, Fold& fold, uint8_t* line) {
  const Statistic& s = p.statistic;
  const bool rounds = s.kind.total == Lane::kF32 && s.kind.op >= FoldOp::kSum;
  const int32_t piece = rounds ? kFloatPiece : INT32_MAX;
  if (fold.lanes == 1 && fold.tap_column_step == s.element_bytes() &&
      s.fold->fold_runs != nullptr && p.to_partials == nullptr) {
    fold_in_pieces(s.fold->fold_runs, fold, rounds ? piece * s.fold->width : piece);
    return;
  }
  const bool wide = fold.lanes * s.element_bytes() >= kWideRowBytes &&
                    fold.tap_columns * fold.tap_column_step > kCachedBytes;
  const int32_t spread = wide ? 0 : spread_for(p, fold);
  if (spread == 0) {
    fold_in_pieces(s.fold->fold, fold, wide ? kWideRowPiece : piece);
    return;
  }
  Fold one = fold;
  for (int32_t row = 0; row < fold.rows; ++row) {
    for (int32_t pixel = 0; pixel < fold.pixels; ++pixel) {
      one.in = fold.in + row * fold.in_row_step + pixel * fold.in_pixel_step;
      one.out = fold.out + row * fold.out_row_step + pixel * fold.out_pixel_step;
      fold_through_line(p, one, spread, line);
    }
  }
}

// Adds `terms` to the totals of `region`, whose rows don't wrap. Term 0 begins them.
void accumulate(const ReduceParams& p, const View& in, const View& totals, const Region& region,
                Range terms, uint8_t* line) {
  const ReduceShape& shape = p.shape;
  if (shape.terms == 0) {
    Fold fill{block_of(totals, totals, region), 0, 0, 0, 0, 0, false};
    p.statistic.fold->fold(fill);
    return;
  }
  // Terms lie at even steps within the innermost reduced axis, and outputs within the kept axis
  // before it.
  const bool simple = shape.middle_rank == 1;
  const int32_t run = shape.middle[shape.middle_rank - 1];
  const int32_t neighbours = simple ? 1 : shape.middle[shape.middle_rank - 2];
  Region part = region;
  for (int32_t k = region.columns.begin; k < region.columns.end; k = part.columns.end) {
    part.columns = simple ? region.columns : region.columns.piece(k, neighbours - k % neighbours);
    for (int32_t term = terms.begin; term < terms.end;) {
      const int32_t count = terms.piece(term, simple ? run : run - term % run).size();
      const int32_t column = simple ? term : shape.column(k, term);
      Fold fold{block_of(in.at(part.rows.begin, column, part.channels.begin), in.row_stride,
                         run * in.column_stride, totals, part),
                1,
                count,
                0,
                in.column_stride,
                p.statistic.input.zero_point,
                term > 0};
      flatten(fold, in.element_bytes, totals.element_bytes);
      fold_terms(p, fold, line);
      term += count;
    }
  }
}

const ReduceParams& params_of(const void* params) {
  return *static_cast<const ReduceParams*>(params);
}

Layout layout(const void* params) {
  const ReduceParams& p = params_of(params);
  Layout layout;
  layout.inputs[0] = p.shape.input;
  layout.output = p.shape.output();
  layout.terms = p.shape.terms;
  layout.total_bytes = p.statistic.finish != nullptr ? p.statistic.total_bytes() : 0;
  layout.scratch_bytes = p.scratch_bytes;
  layout.divisible = p.shape.terms > 0;
  return layout;
}

Region footprint(const void* params, int32_t /*input*/, const Work& work) {
  const ReduceShape& shape = params_of(params).shape;
  const Range columns = work.region.columns;
  return {work.region.rows,
          {shape.column(columns.begin, work.terms.begin),
           shape.column(columns.end - 1, work.terms.end - 1) + 1},
          work.region.channels};
}

Status run(const void* params, const Operands& operands, const Work& work) {
  run_reduce(params_of(params), operands.inputs[0], operands.output, work, operands.scratch,
             operands.totals);
  return {};
}

void choose_partials(ReduceParams& p, int32_t scratch_limit, Chooser& chooser) {
  const Statistic& s = p.statistic;
  // Scalar loops gain nothing, unless it keeps them from adding doubles.
  const bool doubles = s.kind.total == Lane::kF64;
  const bool runs = p.shape.input.channels == 1 && s.fold->fold_runs != nullptr;
  if (!doubles && (s.fold->width == 1 || runs)) return;
  const bool narrow = s.kind.op == FoldOp::kSum && s.element_bytes() == 1;
  p.partial = narrow ? Lane::kI16 : doubles ? Lane::kF32 : s.kind.total;
  p.to_partials = chooser.choose(&Backend::fold, FoldKind{s.kind.op, s.kind.element, p.partial});
  p.from_partials = chooser.choose(&Backend::fold, s.refold_kind(p.partial));
  if (p.to_partials == nullptr || p.from_partials == nullptr) {
    p.to_partials = nullptr;
    return;
  }
  const int32_t wanted =
      max(8 * full_lanes(*p.to_partials), p.partial != s.kind.total ? p.shape.input.channels : 0);
  const int32_t lanes = min(min(wanted, p.shape.input.row_count()), scratch_limit / 32 * 8);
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
    terms *= size;
  }
  if (middle_rank == 0) middle[middle_rank++] = 1;
  input.columns = terms * kept_columns;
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

Status prepare_reduce(const StatisticSpec& spec, const ReduceShape& shape, int32_t scratch_limit,
                      Chooser& chooser, ReduceParams* params) {
  ReduceParams& p = *params;
  p = {};
  p.shape = shape;
  TARN_TRY(p.statistic.prepare(spec, shape.terms, is_long_sum(shape), chooser));
  chooser.set_method(shape.input.channels == 1 ? "along runs" : "across lanes");
  choose_partials(p, scratch_limit, chooser);
  p.scratch_bytes = p.line_bytes;
  if (p.statistic.finish != nullptr) {
    const int32_t total_bytes = p.statistic.total_bytes();
    p.block = block_within(shape.output(), (scratch_limit - p.line_bytes) / total_bytes);
    p.scratch_bytes += p.block.count() * total_bytes;
  }
  return {};
}

void run_reduce(const ReduceParams& p, const View& in, const View& out, const Work& work,
                uint8_t* scratch, uint8_t* kept_totals) {
  const Statistic& s = p.statistic;
  const auto reduce_into = [&](const View& totals, const Region& region) {
    for_each_unwrapped(region, in, out, [&](const Region& part) {
      accumulate(p, in, totals, part, work.terms, scratch);
      if (s.finish != nullptr && work.terms.end == p.shape.terms) {
        s.finish_block(block_of(totals, out, part), p.shape.terms);
      }
    });
  };
  if (s.finish == nullptr) {
    reduce_into(out, work.region);
  } else if (work.terms.size() < p.shape.terms) {
    reduce_into(View::of(kept_totals, work.region, s.total_bytes()), work.region);
  } else {
    for_each_block(work.region, p.block, [&](const Region& block) {
      reduce_into(View::of(scratch + p.line_bytes, block, s.total_bytes()), block);
    });
  }
}

constexpr Kernel kReduceKernel{layout, footprint, run, nullptr};

}  // namespace tarn

#include "tarn/kernels/pooling/general_pool.h"

namespace tarn {
namespace {

const GeneralPoolParams& params_of(const void* params) {
  return *static_cast<const GeneralPoolParams*>(params);
}

int32_t count_of(Range taps) { return max(taps.size(), int32_t{0}); }

// A step that leaves the tensor is never taken, and could overflow.
int32_t step_of(int32_t positions, const Slide& slide, int32_t bytes_each) {
  return positions < slide.input ? positions * bytes_each : 0;
}

// The outputs of `group` and `alike`. A micro-kernel's two levels of outputs, and of taps, are the
// two innermost axes that the window has.
void pool_alike(const GeneralPoolParams& p, const ReducerMicroKernels& k, const View& in,
                const View& accumulators, const View& out, const RowGroup& group,
                const AlikeLines& alike, Range channels) {
  const Volume& v = p.geometry.volume;
  const Slide& y = v.window.y;
  const Slide& x = v.window.x;
  const bool is_flat = v.is_flat();
  const Slide& outer = is_flat ? y : v.middle;
  const int32_t outer_bytes = is_flat ? in.row_stride : x.input * in.column_stride;
  const auto outer_step = [&](const View& view) {
    return is_flat ? view.row_stride : x.output * view.column_stride;
  };
  const int32_t cells =
      count_of(group.taps) * count_of(alike.line_taps) * count_of(alike.place_taps);
  const int32_t column = alike.lines.begin * x.output + alike.places.begin;
  // The rows of a line buffer may wrap within a window.
  const int32_t rows_of_taps = is_flat && in.line_buffer_rows == 0 ? count_of(group.taps) : 1;

  for (int32_t row = group.rows.begin; row < group.rows.end;
       row += is_flat ? group.rows.size() : 1) {
    const Block results{accumulators.at(row, column, channels.begin),
                        out.at(row, column, channels.begin),
                        is_flat ? group.rows.size() : alike.lines.size(),
                        alike.places.size(),
                        channels.size(),
                        outer_step(accumulators),
                        accumulators.column_stride,
                        outer_step(out),
                        out.column_stride};
    Fold fold{{results.in, const_cast<uint8_t*>(results.in), results.rows, results.pixels,
               results.lanes, step_of(outer.stride, outer, outer_bytes),
               step_of(x.stride, x, in.column_stride), results.in_row_step, results.in_pixel_step},
              0,
              0,
              step_of(outer.dilation, outer, outer_bytes),
              step_of(x.dilation, x, in.column_stride),
              p.reducer.input.zero_point,
              false};
    flatten(fold, in.element_bytes, accumulators.element_bytes);
    if (cells == 0) {
      k.reduce->fold(fold);
    } else {
      fold.tap_rows = is_flat ? rows_of_taps : alike.line_taps.size();
      fold.tap_columns = alike.place_taps.size();
      const int32_t top = group.first_input_row + (row - group.rows.begin) * y.stride;
      for (int32_t tap = 0; tap < group.taps.size(); tap += rows_of_taps, fold.merge = true) {
        fold.in = in.at(top + tap * y.dilation, v.first_input_column(alike), channels.begin);
        k.reduce->fold(fold);
      }
    }
    if (p.reducer.finishes) p.reducer.finish_block(*k.finish, Block{results}, cells);
  }
}

Layout layout(const void* params) {
  const GeneralPoolParams& p = params_of(params);
  Layout layout;
  layout.inputs[0] = p.geometry.volume.input_extent(p.geometry.channels);
  layout.output = p.geometry.volume.output_extent(p.geometry.channels);
  layout.rounds_by_region = p.reducer.rounds();
  if (p.reducer.has_wider_accumulators()) {
    layout.scratch_bytes = p.block.count() * p.reducer.accumulator_bytes();
  }
  return layout;
}

Region footprint(const void* params, int32_t /*input*/, const Work& work) {
  return params_of(params).geometry.volume.footprint(work.region, work.region.channels);
}

Status run(const void* params, const Operands& operands, const Work& work) {
  const GeneralPoolParams& p = params_of(params);
  const auto k = operands.all_micro_kernels<ReducerMicroKernels>();
  const Volume& v = p.geometry.volume;
  const View& in = operands.inputs[0];
  const View& out = operands.output;
  for_each_block(work.region, p.block, [&](const Region& block) {
    const View accumulators = p.reducer.has_wider_accumulators()
                                  ? View::of(operands.scratch, block, p.reducer.accumulator_bytes())
                                  : out;
    v.window.for_each_row_group(block.rows, in, out, [&](const RowGroup& group) {
      v.for_each_alike(block.columns, [&](const AlikeLines& alike) {
        pool_alike(p, k, in, accumulators, out, group, alike, block.channels);
      });
    });
  });
  return {};
}

bool slides(const WindowAxis& a) {
  return a.window != 1 || a.stride != 1 || a.pad_before != 0 || a.pad_after != 0;
}

}  // namespace

Status place_general_pool(const Shape& shape, const WindowAxis* axes, PoolGeometry* geometry,
                          Shape* output) {
  if (shape.count() < 0) {
    return {Code::kInvalidArgument,
            "the shape has a rank above 8 or a negative dimension, or is too large"};
  }
  *output = shape;
  Slide slid[3];
  int32_t count = 0;
  int32_t batches = 1;
  int32_t plain = 1;  // The size of the axes since the last that slides.
  for (int32_t axis = 0; axis < shape.rank; ++axis) {
    const WindowAxis& a = axes[axis];
    Slide slide{shape[axis], 0, a.window, a.stride, a.dilation};
    TARN_TRY(slide.place(a.pad_before, a.pad_after));
    output->dims[axis] = slide.output;
    if (!slides(a)) {
      plain *= shape[axis];
      continue;
    }
    const bool has_gap = count != 0 && plain != 1;
    if (count + (has_gap ? 1 : 0) >= 3) {
      return {Code::kUnsupported,
              "a window may slide along three neighbouring axes, or along any two"};
    }
    if (count == 0) batches = plain;
    if (has_gap) slid[count++] = {plain, plain};
    slid[count++] = slide;
    plain = 1;
  }
  if (output->count() < 0)
    return {Code::kInvalidArgument, "the result is too large: the limit is 1 GiB"};

  constexpr Slide kStill{1, 1};
  *geometry = {{{batches, count == 0 ? kStill : slid[0], count < 2 ? kStill : slid[count - 1]},
                count == 3 ? slid[1] : kStill},
               plain};
  // Micro-kernels are faster along pixels than along rows of one element.
  if (count == 1 && plain == 1) swap(geometry->volume.window.y, geometry->volume.window.x);
  return {};
}

bool is_ordinary_pool(const PoolGeometry& geometry, const ReducerSpec& spec) {
  const auto is_ordinary = [](const Slide& s) {
    return s.dilation == 1 && s.pad >= 0 && max(s.taps, s.stride) <= s.input;
  };
  const Volume& v = geometry.volume;
  // Those kernels don't count a quantised sum's zero points.
  return v.is_flat() && is_ordinary(v.window.y) && is_ordinary(v.window.x) &&
         !(spec.kind == ReducerKind::kSum && is_quantized(spec.type));
}

Status prepare_general_pool(const ReducerSpec& spec, const PoolGeometry& geometry,
                            int32_t scratch_limit, Chooser& chooser, GeneralPoolParams* params,
                            ReducerMicroKernels* micro_kernels) {
  const Volume& v = geometry.volume;
  const int32_t cells = v.window.y.max_inside() * v.middle.max_inside() * v.window.x.max_inside();
  *params = {};
  params->geometry = geometry;
  const Reducer& s = params->reducer;
  TARN_TRY(params->reducer.prepare(spec, cells, cells > kMaxFloatSum, chooser, micro_kernels));
  params->block =
      block_within(v.output_extent(geometry.channels),
                   s.has_wider_accumulators() ? scratch_limit / s.accumulator_bytes() : INT32_MAX);
  chooser.set_method("direct");
  return {};
}

constexpr Kernel kGeneralPoolKernel{layout, footprint, run};

}  // namespace tarn

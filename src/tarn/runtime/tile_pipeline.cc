#include "tarn/runtime/tile_pipeline.h"

#include "tarn/runtime/tile_walk.h"

namespace tarn {
namespace {

constexpr Status kCopyFailed{Code::kCopyFailed, "a copy to or from fast memory failed"};

class Copier {
 public:
  explicit Copier(FastMemory& fast) : fast_(fast) {}

  // Starts to copy `region` between two views.
  Status start(const View& from, const View& to, const Region& region) {
    const size_t pixel_bytes = region.channels.size() * from.element_bytes;
    const size_t row_bytes = pixel_bytes * region.columns.size();
    const bool rows_are_dense =
        region.columns.size() == 1 || (from.column_stride == to.column_stride &&
                                       static_cast<size_t>(from.column_stride) == pixel_bytes);
    Region part = region;
    for (int32_t row = region.rows.begin; row < region.rows.end; row = part.rows.end) {
      part.rows = to.unwrapped(from.unwrapped({row, rows_are_dense ? region.rows.end : row + 1}));
      if (rows_are_dense) {
        TARN_TRY(
            start({to.at(part), from.at(part), row_bytes, static_cast<size_t>(part.rows.size()),
                   static_cast<size_t>(to.row_stride), static_cast<size_t>(from.row_stride)}));
      } else {
        TARN_TRY(start(
            {to.at(part), from.at(part), pixel_bytes, static_cast<size_t>(part.columns.size()),
             static_cast<size_t>(to.column_stride), static_cast<size_t>(from.column_stride)}));
      }
    }
    return {};
  }

  Status wait() {
    if (!in_flight_) return {};
    in_flight_ = false;
    return fast_.wait_for_copies(fast_.context) ? Status{} : kCopyFailed;
  }

 private:
  Status start(Copy copy) {
    if (copy.to_stride == copy.bytes && copy.from_stride == copy.bytes) {
      copy.to_stride = copy.from_stride = copy.bytes *= copy.count;
      copy.count = 1;
    }
    fast_.bytes_moved += copy.bytes * copy.count;
    if (fast_.start_copy != nullptr) {
      in_flight_ = true;
      return fast_.start_copy(fast_.context, copy) ? Status{} : kCopyFailed;
    }
    for (size_t piece = 0; piece < copy.count; ++piece) {
      memcpy(static_cast<uint8_t*>(copy.to) + piece * copy.to_stride,
             static_cast<const uint8_t*>(copy.from) + piece * copy.from_stride, copy.bytes);
    }
    return {};
  }

  FastMemory& fast_;
  bool in_flight_ = false;
};

class Pipeline {
 public:
  Pipeline(const TiledKernel& job, Copier& copier)
      : kernel_(job.kernel),
        params_(job.params),
        copier_(copier),
        layout_(job.kernel.layout(job.params)),
        tiling_(job.tiling),
        bank_(job.bank),
        home_(job.home) {}

  Status run(const Callbacks& callbacks) {
    const TileWalk walk(layout_, tiling_);
    Work work = walk.first();
    TARN_TRY(fetch(work));
    for (bool more = true; more;) {
      TARN_TRY(copier_.wait());
      TARN_TRY(send_finished());
      if (!tiling_.overlapped) TARN_TRY(copier_.wait());

      const Operands operands = staged_operands(work.region);
      Work next = work;
      more = walk.advance(&next);
      const bool early = more && has_room_for(next);
      if (early) TARN_TRY(fetch(next));
      if (Inference::is_cancelled(callbacks)) return kCancelled;
      TARN_TRY(kernel_.run(params_, operands, work));
      if (work.reduction.end == layout_.reduction_extent) finished_ = work.region;
      if (more && !early) TARN_TRY(fetch(next));
      work = next;
    }
    TARN_TRY(copier_.wait());
    return send_finished();
  }

 private:
  View staged_view(int32_t operand, const Region& box, int32_t element_bytes) const {
    const Staging& staging = tiling_.operands[operand];
    View view = View::of(bank_ + staging.offset, box, element_bytes);
    view.row_stride = staging.row_stride;
    return view;
  }

  View input_view(int32_t input) const {
    const Staged& staged = staged_[input];
    const int32_t line_buffer_rows = tiling_.operands[input].rows;
    View view = staged_view(input, staged.held, home_.inputs[input].element_bytes);
    view.first_row -= staged.first_slot;
    if (staged.first_slot + staged.held.rows.size() > line_buffer_rows)
      view.line_buffer_rows = line_buffer_rows;
    return view;
  }

  View output_view(const Region& region) const {
    View view = staged_view(Tiling::kOutput, region, home_.output.element_bytes);
    if (second_half_) view.first_row -= tiling_.operands[Tiling::kOutput].rows / 2;
    return view;
  }

  bool is_staged(int32_t operand) const { return tiling_.operands[operand].rows != 0; }

  Operands staged_operands(const Region& region) const {
    Operands operands = home_;
    for (int32_t input = 0; input < layout_.input_count; ++input) {
      if (is_staged(input)) operands.inputs[input] = input_view(input);
    }
    if (is_staged(Tiling::kOutput)) operands.output = output_view(region);
    operands.accumulators = bank_ + tiling_.accumulators;
    return operands;
  }

  bool has_room_for(const Work& next) const {
    for (int32_t input = 0; input < layout_.input_count; ++input) {
      if (!is_staged(input)) continue;
      const Staged& staged = staged_[input];
      const Range missing = staged.missing(kernel_.footprint(params_, input, next));
      if (staged.held.rows.size() + missing.size() > tiling_.operands[input].rows) return false;
    }
    return true;
  }

  Status fetch(const Work& work) {
    for (int32_t input = 0; input < layout_.input_count; ++input) {
      if (!is_staged(input)) continue;
      const Region needed = kernel_.footprint(params_, input, work);
      const Region missing{staged_[input].missing(needed), needed.columns, needed.channels};
      staged_[input].advance(needed, tiling_.operands[input].rows);
      TARN_TRY(copier_.start(home_.inputs[input], input_view(input), missing));
    }
    return {};
  }

  Status send_finished() {
    if (finished_.empty() || !is_staged(Tiling::kOutput)) return {};
    TARN_TRY(copier_.start(output_view(finished_), home_.output, finished_));
    finished_ = {};
    second_half_ = tiling_.overlapped && !second_half_;
    return {};
  }

  const Kernel& kernel_;
  const void* params_;
  Copier& copier_;
  Layout layout_;
  const Tiling& tiling_;
  uint8_t* bank_;
  const Operands& home_;
  Staged staged_[kMaxInputViews];
  Region finished_;           // Computed, and yet to be sent out.
  bool second_half_ = false;  // Of the output's room.
};

}  // namespace

Status run_tiled_kernel(const TiledKernel& job, FastMemory& fast, const Callbacks& callbacks) {
  Copier copier(fast);
  const Status status = Pipeline(job, copier).run(callbacks);
  // Whatever happened, no copy outlives the call.
  const Status last_copies = copier.wait();
  return status.ok() ? last_copies : status;
}

Status run_tiles_with(Inference& inference, const Stage& stage, const Kernel& kernel,
                      const void* params) {
  Instance& instance = inference.instance;
  const Program& program = *instance.program;
  const Step& step = program.steps().data[stage.first_step];
  inference.begin(step);
  inference.set_operands(kernel.layout(params));
  FastMemory& fast = *instance.fast_memory();
  return run_tiled_kernel({kernel, params, program.tilings()[stage.first_step], inference.operands,
                           fast.banks[program.staging_bank]},
                          fast, inference.callbacks);
}

Status run_tiles(Inference& inference, const Stage& stage) {
  const Instance& instance = inference.instance;
  const Step& step = instance.program->steps().data[stage.first_step];
  return run_tiles_with(inference, stage, instance.kernel(step), instance.program->at(step.params));
}

}  // namespace tarn

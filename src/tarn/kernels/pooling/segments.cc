#include "tarn/kernels/pooling/segments.h"

namespace tarn {
namespace {

const SegmentsParams& params_of(const void* params) {
  return *static_cast<const SegmentsParams*>(params);
}

// What a segment with no rows holds. As in TensorFlow, a float's extremes are finite.
void start_segments(const SegmentsParams& p, const FoldLoops& micro_kernel, uint8_t* out) {
  constexpr float kLargestFloat = 0x1.fffffep127F;
  const int32_t count = p.segments * p.lanes;
  if (p.kind.element == Lane::kF32 && p.kind.op <= FoldOp::kMin) {
    for (int32_t i = 0; i < count; ++i)
      store(out, i, p.kind.op == FoldOp::kMax ? -kLargestFloat : kLargestFloat);
  } else {
    micro_kernel.fold({{out, out, 1, 1, count, 0, 0, 0, 0}, 0, 0, 0, 0, 0, false});
  }
}

Layout layout(const void* params) {
  const SegmentsParams& p = params_of(params);
  Layout layout;
  layout.inputs[0] = {1, p.rows, p.lanes};
  layout.inputs[1] = {1, 1, p.rows};
  layout.output = {1, p.segments, p.lanes};
  layout.input_count = 2;
  layout.divisible = false;
  return layout;
}

Status run(const void* params, const Operands& operands, const Work& /*whole*/) {
  const SegmentsParams& p = params_of(params);
  const auto& micro_kernel = operands.micro_kernel<FoldLoops>();
  const View& in = operands.inputs[0];
  const uint8_t* const ids = operands.inputs[1].data;
  TARN_TRY(check_segment_ids(p, ids));
  start_segments(p, micro_kernel, operands.output.data);
  const auto reduce = p.lanes == 1 && micro_kernel.fold_runs != nullptr ? micro_kernel.fold_runs
                                                                        : micro_kernel.fold;
  // Neighbouring rows of one segment take one call.
  for (Range rows; rows.end < p.rows;) {
    rows = {rows.end, rows.end + 1};
    const auto id = load<int32_t>(ids, rows.begin);
    while (rows.end < p.rows && load<int32_t>(ids, rows.end) == id) ++rows.end;
    if (id < 0) continue;
    reduce({{in.at(0, rows.begin, 0), operands.output.at(0, id, 0), 1, 1, p.lanes, 0, 0, 0, 0},
            1,
            rows.size(),
            0,
            in.column_stride,
            0,
            true});
  }
  return {};
}

}  // namespace

Status prepare_segments(Reduction kind, Type type, Chooser& chooser, SegmentsParams* params,
                        const FoldLoops** micro_kernel) {
  if (kind < Reduction::kSum || kind > Reduction::kProduct) {
    return {Code::kInvalidArgument, "segments take a sum, a maximum, a minimum or a product"};
  }
  if (type != Type::kFloat32 && type != Type::kInt32 && type != Type::kInt64) {
    return {Code::kUnsupported, "the element type must be float32, int32 or int64"};
  }
  constexpr FoldOp kOps[] = {FoldOp::kSum, FoldOp::kMax, FoldOp::kMin, FoldOp::kProduct};
  params->kind = {kOps[static_cast<int>(kind) - static_cast<int>(Reduction::kSum)], lane_of(type),
                  lane_of(type)};
  *micro_kernel = chooser.choose(&Backend::fold, params->kind);
  chooser.set_method("by runs of ids");
  return *micro_kernel == nullptr ? kNoMicroKernel : Status{};
}

Status check_segment_ids(const SegmentsParams& p, const uint8_t* ids) {
  int32_t last = 0;
  for (int32_t row = 0; row < p.rows; ++row) {
    const auto id = load<int32_t>(ids, row);
    if (id >= p.segments)
      return {Code::kInvalidInput, "a segment id is not below the number of segments"};
    if (p.is_sorted && id < last)
      return {Code::kInvalidInput, "the segment ids must be sorted, and not negative"};
    last = id;
  }
  if (p.is_sorted && (p.rows == 0 ? 0 : last + 1) != p.segments) {
    return {Code::kInvalidInput, "the segment ids contradict the output's shape in the model"};
  }
  return {};
}

constexpr Kernel kSegmentsKernel{layout, nullptr, run};

}  // namespace tarn

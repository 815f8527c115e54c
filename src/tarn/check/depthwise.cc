// Trials of depthwise convolutions.
#include "tarn/check/output_stage.h"
#include "tarn/check/suite.h"

namespace tarn::check {
namespace {

// One axis of a filter. Taps outside `first` to `first + inside` are in the padding.
struct Side {
  int32_t taps;
  int32_t first;
  int32_t inside;
};

Side choose_side(Trial& trial, int32_t taps) {
  if (!trial.seldom(4)) return {taps, 0, taps};
  const int32_t inside = trial.one_in(2) ? taps - 1 : trial.between(0, taps);
  return {taps, trial.one_in(2) ? 0 : taps - inside, inside};
}

int32_t choose_depth_multiplier(Trial& trial) {
  switch (trial.turn(7)) {
    case 2:
      return trial.one_in(4) ? 16 : 8;
    case 5:
      return trial.between(2, 9);
    default:
      return 1;
  }
}

bool try_depthwise(Trial& trial, Suite& suite, Lane element) {
  const bool three_by_three = trial.turn(2) == 0;
  const int32_t most_side = trial.one_in(3) ? 10 : 5;
  const auto side = [&] {
    if (three_by_three) return choose_side(trial, 3);
    return choose_side(trial,
                       trial.one_in(2) ? trial.size(1, most_side) : trial.size(5, most_side));
  };
  const Side y = side();
  const Side x = side();
  const DepthwiseKind kind{element, y.taps * x.taps, choose_depth_multiplier(trial)};
  const DepthwiseLoop* const tuned = suite.select(&Backend::depthwise, kind);
  const DepthwiseLoop* const portable = select_reference(&Backend::depthwise, kind);
  if (tuned == nullptr || portable == nullptr) return false;

  Depthwise d{trial.block(trial.one_in(10) ? 80 : 40, element, element),
              nullptr,
              nullptr,
              y.inside * x.inside,
              kind.depth_multiplier,
              trial.suits_vectors() ? 0 : trial.between(0, kind.depth_multiplier - 1),
              {}};
  // The kernel lists taps column by column, and fast paths look for that. Any list is allowed.
  const bool by_columns = !trial.seldom(5);
  if (!by_columns && trial.one_in(2)) d.tap_count = trial.between(0, d.tap_count);

  const int32_t in_lanes = (d.phase + d.lanes - 1) / d.depth_multiplier + 1;
  const int32_t dilation = trial.seldom(10) ? 2 : 1;
  const int32_t stride = trial.seldom(12) ? 3 : 1 + (trial.turn(3) == 1);
  const int32_t column_step = (in_lanes + trial.gap()) * size_of(element);
  const int32_t row_step = ((d.pixels - 1) * stride + (x.taps - 1) * dilation + 1) * column_step +
                           trial.gap() * size_of(element);
  d.in_pixel_step = stride * column_step;
  d.in_row_step = (trial.seldom(4) ? trial.between(1, 2) : stride) * row_step;
  // In a line buffer, a window's rows may wrap around.
  const int32_t top_slot = d.rows == 1 && trial.seldom(3) ? trial.between(0, y.inside) : 0;
  const int32_t reach =
      (max(y.inside - 1, int32_t{0}) * row_step + max(x.inside - 1, int32_t{0}) * column_step) *
      dilation;
  d.in = trial.elements(
      element, span_of(d, d.in_row_step, d.in_pixel_step, in_lanes * size_of(element) + reach));
  const int32_t weight_step = (d.lanes + trial.gap()) * size_of(weight_of(element));
  const uint8_t* const weights = trial.elements(weight_of(element), kind.taps * weight_step);
  auto* const taps = reinterpret_cast<Tap*>(trial.aligned_bytes(kind.taps * kBytes<Tap>));
  const OutputStage stage(trial, element, d.lanes, kind.taps);
  trial.add_output(d, element);
  if (!trial.start(element, d.tap_count)) return false;

  stage.fill(trial);
  d.channels = stage.channels();
  d.weights = weights + (x.inside == 0 ? 0 : x.first * weight_step);
  d.taps = taps;
  for (int32_t t = 0; t < d.tap_count; ++t) {
    const int32_t row = by_columns ? t % y.inside : t / x.inside;
    const int32_t column = by_columns ? t / y.inside : t % x.inside;
    taps[t] = {((top_slot + row) % y.inside * row_step + column * column_step) * dilation,
               ((y.first + row) * x.taps + column) * weight_step};
  }
  trial.note("window=%x% inside=%x% taps=% by_columns=% stride=% dilation=% top_slot=%", y.taps,
             x.taps, y.inside, x.inside, d.tap_count, by_columns, stride, dilation, top_slot);
  trial.note("depth_multiplier=% phase=%", d.depth_multiplier, d.phase);

  uint8_t* const out = d.out;
  d.out = trial.copy_output();
  portable->convolve(d);
  d.out = out;
  tuned->convolve(d);
  return true;
}

// The planes are the whole input, so the portable micro-kernel takes the same block with no
// padding.
bool try_planes(Trial& trial, Suite& suite, Lane element) {
  const bool three_by_three = trial.turn(2) == 0;
  const int32_t multiplier = trial.seldom(3) ? trial.between(2, 5) : 1;
  Depthwise d{};
  d.rows = trial.size(1, 4);
  d.pixels = trial.size(1, 37);
  d.depth_multiplier = multiplier;
  d.phase = trial.between(0, multiplier - 1);
  Planes job{};
  job.along = {d.pixels, three_by_three ? 3 : trial.size(1, Planes::kMaxTapsInLine),
               1 + (trial.turn(3) == 1), 0, 0};
  job.across = {d.rows, three_by_three ? 3 : trial.size(1, Planes::kMaxTapLines),
                trial.between(1, 2), 0, 0};
  d.tap_count = job.along.taps * job.across.taps;
  DepthwiseKind kind{element, d.tap_count, multiplier, /*channels=*/4, /*line_length=*/64};
  if (three_by_three && job.along.stride == 1 && job.across.stride == 1) kind.stride_of_3x3 = 1;
  const DepthwiseLoop* const tuned = suite.select(&Backend::depthwise, kind);
  const DepthwiseLoop* const portable = select_reference(&Backend::depthwise, kind);
  if (tuned == nullptr || tuned->convolve_planes == nullptr || portable == nullptr) return false;

  d.lanes = tuned->interleaves ? Planes::kMaxCount : Planes::kMaxCount * multiplier - d.phase;
  if (trial.seldom(3)) d.lanes = trial.between(1, d.lanes);
  const int32_t position = tuned->interleaves ? Planes::kInterleavedBytes : kBytes<int16_t>;

  Block input{};
  input.rows = (d.rows - 1) * job.across.stride + job.across.taps;
  input.pixels = (d.pixels - 1) * job.along.stride + job.along.taps;
  input.lanes = (d.phase + d.lanes - 1) / multiplier + 1;
  input.in_pixel_step = (input.lanes + trial.gap()) * size_of(element);
  input.in_row_step = input.pixels * input.in_pixel_step;
  d.in = input.in = trial.elements(element, input.rows * input.in_row_step);
  d.in_pixel_step = job.along.stride * input.in_pixel_step;
  d.in_row_step = job.across.stride * input.in_row_step;
  job.along.out_step = d.out_pixel_step = (d.lanes + trial.gap()) * size_of(element);
  job.across.out_step = d.out_row_step = d.pixels * d.out_pixel_step;
  job.along.weight_step = d.lanes + trial.gap();
  job.across.weight_step = job.along.taps * job.along.weight_step;
  job.weights = d.weights = trial.elements(Lane::kI8, d.tap_count * job.along.weight_step);
  job.line_step = round_up(input.pixels * position, int32_t{4});
  job.plane_step = input.rows * job.line_step;
  uint8_t* const planes = trial.aligned_bytes(
      (tuned->interleaves ? 1 : input.lanes) * job.plane_step + Planes::kSpareBytes);
  auto* const taps = reinterpret_cast<Tap*>(trial.aligned_bytes(d.tap_count * kBytes<Tap>));
  const OutputStage stage(trial, element, d.lanes, d.tap_count, /*is_usual=*/true);
  trial.add_output(d, element);
  if (!trial.start(element, d.tap_count)) return false;

  stage.fill(trial);
  job.channels = d.channels = stage.channels();
  trial.note("window=%x% strides=%,% depth_multiplier=% phase=%", job.across.taps, job.along.taps,
             job.across.stride, job.along.stride, multiplier, d.phase);
  for (int32_t t = 0; t < d.tap_count; ++t) {
    taps[t] = {t / job.along.taps * input.in_row_step + t % job.along.taps * input.in_pixel_step,
               t * job.along.weight_step};
  }
  d.taps = taps;
  job.out = d.out;
  d.out = trial.copy_output();
  portable->convolve(d);

  job.planes = planes;
  job.lanes = d.lanes;
  job.depth_multiplier = multiplier;
  job.phase = d.phase;
  // In two parts, since padding may start a copy at any place in a line.
  const int32_t cuts[] = {0, trial.between(0, input.pixels - 1), input.pixels};
  for (int32_t i = cuts[1] == 0 ? 1 : 0; i < 2; ++i) {
    tuned->spread({input.in + cuts[i] * input.in_pixel_step, planes + cuts[i] * position,
                   input.rows, cuts[i + 1] - cuts[i], input.lanes, input.in_row_step,
                   input.in_pixel_step, job.line_step, position},
                  job);
  }
  tuned->convolve_planes(job);
  return true;
}

// The portable micro-kernel takes one column of outputs at a time, with the taps that are inside.
void convolve_by_taps(const Depthwise3x3& job, const DepthwiseLoop& portable, uint8_t* out) {
  const int32_t row_offsets[] = {job.above, 0, job.below};
  Tap taps[9];
  Depthwise d{job, job.weights, taps, 0, job.depth_multiplier, job.phase, job.channels};
  d.pixels = 1;
  for (int32_t pixel = 0; pixel < job.pixels; ++pixel) {
    d.tap_count = 0;
    for (int32_t t = 0; t < 9; ++t) {
      const int32_t y = t / 3;
      const int32_t x = t % 3;
      const bool is_padding = (y != 1 && row_offsets[y] == 0) ||
                              (x == 0 && pixel == 0 && job.starts_in_padding) ||
                              (x == 2 && pixel == job.pixels - 1 && job.ends_in_padding);
      if (is_padding) continue;
      taps[d.tap_count++] = {row_offsets[y] + (x - 1) * job.column_step,
                             y * job.weight_row_step + x * job.weight_column_step};
    }
    d.in = job.in + pixel * job.in_pixel_step;
    d.out = out + pixel * job.out_pixel_step;
    portable.convolve(d);
  }
}

bool try_3x3(Trial& trial, Suite& suite) {
  constexpr int32_t kLanes = Depthwise3x3::kLanes;
  Depthwise3x3 job{};
  job.stride = 1 + trial.turn(2);
  job.depth_multiplier = trial.turn(3) == 2 ? kLanes * trial.between(1, 3) : 1;
  job.lanes = job.depth_multiplier == 1 ? trial.lanes(kLanes, 21) : kLanes * trial.size(1, 5);
  job.phase = trial.between(0, job.depth_multiplier - 1) & -kLanes;
  job.rows = trial.size(1, 3);
  job.pixels = trial.size(1, 11);
  const DepthwiseKind kind{Lane::kI8,
                           9,
                           job.depth_multiplier,
                           job.lanes,
                           /*line_length=*/64,
                           static_cast<uint8_t>(job.stride),
                           /*in_bands=*/true};
  const DepthwiseLoop* const tuned = suite.select(&Backend::depthwise, kind);
  const DepthwiseLoop* const portable = select_reference(&Backend::depthwise, kind);
  if (tuned == nullptr || tuned->convolve_3x3 == nullptr || portable == nullptr) return false;

  job.starts_in_padding = trial.one_in(2);
  job.ends_in_padding = trial.one_in(2);
  job.column_step = (job.phase + job.lanes - 1) / job.depth_multiplier + 1 + trial.gap();
  job.in_pixel_step = job.stride * job.column_step;
  const int32_t row_step = ((job.pixels - 1) * job.stride + 3) * job.column_step;
  job.in_row_step = trial.between(1, 2) * row_step;
  job.in = trial.elements(Lane::kI8, (job.rows - 1) * job.in_row_step + 3 * row_step);
  job.out_pixel_step = job.lanes + trial.gap();
  job.out_row_step = job.pixels * job.out_pixel_step + trial.gap();
  job.weight_column_step = job.lanes + trial.gap();
  job.weight_row_step = 3 * job.weight_column_step;
  job.weights = trial.elements(Lane::kI8, 9 * job.weight_column_step);
  if (trial.one_in(3)) swap(job.weight_row_step, job.weight_column_step);
  const OutputStage stage(trial, Lane::kI8, job.lanes, 9, /*is_usual=*/true);
  trial.add_output(job, Lane::kI8);
  if (!trial.start(Lane::kI8, 9)) return false;

  // In a line buffer, a window's rows may wrap around.
  const int32_t slot = trial.between(0, 2);
  job.in += slot * row_step + job.column_step;
  job.above = trial.one_in(3) ? 0 : ((slot + 2) % 3 - slot) * row_step;
  job.below = trial.one_in(3) ? 0 : ((slot + 1) % 3 - slot) * row_step;
  stage.fill(trial);
  job.channels = stage.channels();
  trial.note("stride=% above=% below=% padded_ends=%,% depth_multiplier=% phase=%", job.stride,
             job.above, job.below, job.starts_in_padding, job.ends_in_padding, job.depth_multiplier,
             job.phase);
  convolve_by_taps(job, *portable, trial.copy_output());
  tuned->convolve_3x3(job);
  return true;
}

}  // namespace

void check_depthwise(Suite& suite) {
  suite.check_weighted({"depthwise", "convolve_3x3", Lane::kI8, Lane::kI8},
                       [&](Trial& trial) { return try_3x3(trial, suite); });
  constexpr Lane kPlanarElements[] = {Lane::kI8, Lane::kI16};
  for (const Lane element : kPlanarElements) {
    suite.check_weighted({"depthwise", "convolve_planes", element, element},
                         [&](Trial& trial) { return try_planes(trial, suite, element); });
  }
  constexpr Lane kElements[] = {Lane::kI8, Lane::kI16, Lane::kF32};
  for (const Lane element : kElements) {
    suite.check_weighted({"depthwise", "convolve", element, element},
                         [&](Trial& trial) { return try_depthwise(trial, suite, element); });
  }
}

}  // namespace tarn::check

#include "tarn/kernels/core/window.h"

namespace tarn {

Status Slide::place(Padding padding) {
  if (taps < 1) return {Code::kInvalidArgument, "the window (filter) size must be at least 1"};
  if (stride < 1) return {Code::kInvalidArgument, "the stride must be at least 1"};
  if (dilation < 1) return {Code::kInvalidArgument, "the dilation must be at least 1"};
  if (padding > Padding::kValid) return {Code::kInvalidArgument, "the padding is unknown"};
  if (taps == 1) dilation = 1;
  if (int64_t{taps - 1} * dilation >= kMaxBytes) {
    return {Code::kInvalidArgument, "the window (filter) is too large: the limit is 2^30"};
  }

  if (padding == Padding::kSame) {
    output = divide_up(input, stride);
  } else if (input >= span()) {
    output = (input - span()) / stride + 1;
  } else if (input == 0) {
    output = 0;
  } else {
    return {Code::kInvalidArgument,
            "the window (filter) is larger than the input, and the padding is VALID"};
  }
  // A stride that is never taken could overflow the steps that are worked out from it.
  if (output <= 1) stride = 1;
  pad = output == 0 ? 0 : max((output - 1) * stride - input + span(), int32_t{0}) / 2;
  return {};
}

Status Slide::place(int32_t before, int32_t after) {
  constexpr int32_t kMaxSpan = 1 << 28;
  const int32_t given_stride = stride;
  TARN_TRY(place(Padding::kSame));
  if (span() > kMaxSpan)
    return {Code::kInvalidArgument, "the window is too large: the limit is 2^28"};
  if (max(before, after) >= span()) {
    return {Code::kUnsupported, "the padding on each side must be smaller than the window"};
  }
  const int64_t padded = int64_t{input} + before + after;
  if (input != 0 && (padded < span() || min(before, after) <= -input)) {
    return {Code::kInvalidArgument, "the window is larger than the input with its padding"};
  }
  output = input == 0 ? 0 : static_cast<int32_t>(padded - span()) / given_stride + 1;
  stride = output > 1 ? given_stride : 1;
  pad = input == 0 ? 0 : before;
  return {};
}

void Slide::trim() {
  if (output == 0) return;
  const int32_t unused_front = max(-start(output - 1), int32_t{0});
  pad -= unused_front;
  taps = min(taps - unused_front, input + pad);
}

Status Scatter::place(Padding padding) {
  if (stride < 1) return {Code::kInvalidArgument, "the stride must be at least 1"};
  if (stride > kMaxBytes)
    return {Code::kInvalidArgument, "the stride is too large: the limit is 2^30"};
  // It is that of the convolution which takes the output back to the input.
  const int32_t back =
      padding == Padding::kSame ? divide_up(output, stride) : (output - taps + stride) / stride;
  pad = max((back - 1) * stride - output + taps, int32_t{0}) / 2;
  return {};
}

Range Scatter::inputs_of(Range outputs) const {
  const int32_t last = min((outputs.end - 1 + pad) / stride, input - 1);
  const int32_t reach = max(outputs.begin + pad - taps + 1, int32_t{0});
  return {min(divide_up(reach, stride), min((outputs.begin + pad) / stride, input - 1)), last + 1};
}

Range Scatter::input_rows_of(Range rows) const {
  const auto of_row = [this](int32_t row) {
    const int32_t batch = row / output;
    const Range own = inputs_of({row - batch * output, row - batch * output + 1});
    return Range{batch * input + own.begin, batch * input + own.end};
  };
  return {of_row(rows.begin).begin, of_row(rows.end - 1).end};
}

Region Window::footprint(const Region& region, Range channels) const {
  const auto input_rows = [this](int32_t row) {
    const int32_t batch = batch_of(row);
    const Range rows = y.footprint({row - batch * y.output, row - batch * y.output + 1});
    return Range{batch * y.input + rows.begin, batch * y.input + rows.end};
  };
  return {{input_rows(region.rows.begin).begin, input_rows(region.rows.end - 1).end},
          x.footprint(region.columns),
          channels};
}

RowGroup Window::row_group(int32_t row, int32_t end, const View& in, const View& out) const {
  const int32_t batch = batch_of(row);
  const int32_t out_y = row - batch * y.output;
  const Range taps = y.inside(out_y);
  const int32_t first = batch * y.input + y.start(out_y) + taps.begin * y.dilation;
  int32_t count = y.alike(out_y, min(y.output, out_y + end - row)).size();
  if (count > 1 && in.line_buffer_rows != 0) {
    const int32_t spare = in.line_buffer_rows - in.slot(first) - y.span();
    count = min(count, max(spare, int32_t{0}) / y.stride + 1);
  }
  return {out.unwrapped({row, row + count}), taps, first};
}

}  // namespace tarn

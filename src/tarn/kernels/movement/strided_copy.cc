#include "tarn/kernels/movement/strided_copy.h"

#include "tarn/backends/portable/copy.h"

namespace tarn {
namespace {

constexpr CopyAxis kUnitAxis{1, 0, 0, 1};
constexpr int32_t kPadding = -1;

const CopyParams& params_of(const void* params) { return *static_cast<const CopyParams*>(params); }

// Makes `outer` cover `inner` too, if one stride can.
bool merge(CopyAxis& outer, const CopyAxis& inner, Edge edge) {
  if (outer.count == 1 && !outer.is_padded()) {
    outer = inner;
    return true;
  }
  if (inner.is_padded() || (outer.is_padded() && edge != Edge::kValue) ||
      outer.stride != int64_t{inner.count} * inner.stride) {
    return false;
  }
  outer = {outer.count * inner.count, inner.stride, outer.before * inner.count,
           outer.inside * inner.count};
  return true;
}

// Takes leading axes as the rows, and returns how many. 0 if the pattern can't go by rows.
int32_t split_rows(const CopyPattern& pattern, Extent input, Extent output, CopyAxis* rows) {
  *rows = kUnitAxis;
  int32_t used = 0;
  while (rows->count < output.rows && used < pattern.axis_count) {
    if (!merge(*rows, pattern.axes[used++], pattern.edge)) return 0;
  }
  const int32_t row = input.row_elements();
  if (input.count() == 0 || rows->count != output.rows || rows->stride < 0 ||
      rows->stride % row != 0 || (rows->is_padded() && pattern.edge != Edge::kValue)) {
    return 0;
  }
  rows->stride /= row;
  int64_t lowest = pattern.first % row;
  int64_t highest = lowest;
  for (int32_t i = used; i < pattern.axis_count; ++i) {
    const int64_t reach = int64_t{pattern.axes[i].inside - 1} * pattern.axes[i].stride;
    (reach < 0 ? lowest : highest) += reach;
  }
  return lowest >= 0 && highest < row ? used : 0;
}

// Which of the input's positions an output position reads, or kPadding.
int32_t locate(const CopyAxis& axis, int32_t position, Edge edge) {
  const int32_t i = position - axis.before;
  if (i >= 0 && i < axis.inside) return i;
  if (edge == Edge::kValue) return kPadding;
  const int32_t repeats_edge = edge == Edge::kSymmetric ? 1 : 0;
  return i < 0 ? -i - repeats_edge : 2 * (axis.inside - 1) - i + repeats_edge;
}

// Gathers `count` blocks of `bytes`, which lie `stride` bytes apart.
void copy_blocks(const uint8_t* from, int32_t stride, int32_t count, int32_t bytes, uint8_t* to) {
  if (stride == bytes) {
    memcpy(to, from, count * bytes);
  } else {
    portable::copy_pixels({from, to, 1, count, 0, 0, stride, 0, bytes}, bytes);
  }
}

class RowWriter {
 public:
  RowWriter(const CopyParams& p, const uint8_t* value, int32_t element_bytes)
      : p_(p), value_(value), element_bytes_(element_bytes), block_bytes_(p.block * element_bytes) {
    for (int32_t i = 1; i < element_bytes; ++i) even_value_ = even_value_ && value[i] == value[0];
    // Short lines would spend most of their time on being found and padded.
    constexpr int32_t kLongLineBytes = 256;
    if (kSmallCode || p.axis_count < 2) return;
    const CopyAxis& line = p.axes[p.axis_count - 1];
    const bool is_padded = line.is_padded() || p.axes[p.axis_count - 2].is_padded();
    takes_planes_ =
        !is_padded || (p.edge == Edge::kValue && line.count * block_bytes_ < kLongLineBytes);
  }

  void pad(uint8_t* to, int32_t count) const {
    if (even_value_) {
      memset(to, value_[0], count * element_bytes_);
    } else {
      copy_blocks(value_, 0, count, element_bytes_, to);
    }
  }

  void write(const uint8_t* from, uint8_t* to) const {
    const int32_t last = p_.axis_count - (takes_planes_ ? 2 : 1);
    const int32_t line_count =
        p_.axes[last].count * (takes_planes_ ? p_.axes[last + 1].count : 1) * p_.block;
    int32_t positions[CopyParams::kMaxAxes];
    for (int32_t axis = 0; axis < last; ++axis) positions[axis] = 0;
    for (int32_t turned = 0; turned >= 0; to += line_count * element_bytes_) {
      int32_t offset = 0;
      int32_t axis = 0;
      for (; axis < last; ++axis) {
        const int32_t i = locate(p_.axes[axis], positions[axis], p_.edge);
        if (i == kPadding) break;
        offset += i * p_.axes[axis].stride;
      }
      if (axis < last) {
        pad(to, line_count);
      } else if (takes_planes_) {
        write_plane(p_.axes[last], p_.axes[last + 1], from + offset * element_bytes_, to);
      } else {
        write_line(p_.axes[last], from + offset * element_bytes_, to);
      }
      for (turned = last - 1; turned >= 0 && ++positions[turned] == p_.axes[turned].count;) {
        positions[turned--] = 0;
      }
    }
  }

 private:
  // The last two axes at once, with the longer as the inner loop.
  void write_plane(const CopyAxis& outer, const CopyAxis& inner, const uint8_t* from,
                   uint8_t* to) const {
    const int32_t line_bytes = inner.count * block_bytes_;
    if (outer.is_padded() || inner.is_padded()) pad(to, outer.count * inner.count * p_.block);
    Block block{from,
                to + outer.before * line_bytes + inner.before * block_bytes_,
                outer.inside,
                inner.inside,
                0,
                outer.stride * element_bytes_,
                inner.stride * element_bytes_,
                line_bytes,
                block_bytes_};
    int32_t bytes = block_bytes_;
    if (block.in_pixel_step == bytes) {
      bytes *= block.pixels;
      block.pixels = 1;
    }
    if (block.rows > block.pixels) {
      swap(block.rows, block.pixels);
      swap(block.in_row_step, block.in_pixel_step);
      swap(block.out_row_step, block.out_pixel_step);
    }
    portable::copy_pixels(block, bytes);
  }

  void write_line(const CopyAxis& axis, const uint8_t* from, uint8_t* to) const {
    const int32_t stride = axis.stride * element_bytes_;
    copy_blocks(from, stride, axis.inside, block_bytes_, to + axis.before * block_bytes_);
    if (!axis.is_padded()) return;
    const Range ends[] = {{0, axis.before}, {axis.before + axis.inside, axis.count}};
    for (const Range end : ends) {
      if (end.empty()) continue;
      uint8_t* const start = to + end.begin * block_bytes_;
      if (p_.edge == Edge::kValue) {
        pad(start, end.size() * p_.block);
      } else {
        copy_blocks(from + locate(axis, end.begin, p_.edge) * stride, -stride, end.size(),
                    block_bytes_, start);
      }
    }
  }

  const CopyParams& p_;
  const uint8_t* value_;
  int32_t element_bytes_;
  int32_t block_bytes_;
  bool even_value_ = true;
  bool takes_planes_ = false;
};

// Short rows, such as those of a history, would spend most of their time in a RowWriter's set-up.
TARN_NOINLINE void copy_runs(const CopyParams& p, const View& in, int32_t first, const View& out,
                             Range rows) {
  for (Range part{0, rows.begin}; part.end < rows.end;) {
    const int32_t from = p.first_row + part.end;
    const int32_t count = in.unwrapped({from, from + rows.end - part.end}).size();
    part = out.unwrapped({part.end, part.end + count});
    copy_blocks(in.at(from, 0, first), in.row_stride, part.size(), out.row_stride,
                out.at(part.begin, 0, 0));
  }
}

Layout layout_of(const void* params) {
  const CopyParams& p = params_of(params);
  Layout layout;
  layout.inputs[0] = {p.input_rows, 1, p.input_row_elements};
  layout.inputs[1] = {1, 1, 1};
  layout.output = {p.rows.count, 1, p.output_row_elements};
  layout.input_count = p.second != CopyParams::Second::kNone ? 2
                       : p.input_row_elements == 0           ? 0
                                                             : 1;
  layout.divisible = p.input_row_elements != 0;
  layout.whole_channels = true;
  return layout;
}

Region footprint_of(const void* params, int32_t input, const Work& work) {
  const CopyParams& p = params_of(params);
  if (input == 1) return Extent{1, 1, 1}.whole();
  // Rows of padding claim their nearest neighbour, which keeps the bounds in order.
  const auto source = [&](int32_t row) {
    return p.first_row + clamp(row - p.rows.before, int32_t{0}, p.rows.inside - 1) * p.rows.stride;
  };
  const Range rows = work.region.rows;
  return {{source(rows.begin), source(rows.end - 1) + 1}, {0, 1}, {0, p.input_row_elements}};
}

Status run(const void* params, const Operands& operands, const Work& work) {
  const CopyParams& p = params_of(params);
  const View& second = operands.inputs[1];
  const uint8_t* const value =
      p.second == CopyParams::Second::kValue ? second.at(0, 0, 0) : p.value;
  const int32_t shift =
      p.second == CopyParams::Second::kShift ? load<int32_t>(second.at(0, 0, 0)) : 0;
  const bool is_dense =
      operands.output.row_stride == p.output_row_elements * operands.output.element_bytes;
  if (!kSmallCode && p.copies_runs() && is_dense && p.input_row_elements != 0) {
    copy_runs(p, operands.inputs[0], p.first + shift, operands.output, work.region.rows);
    return {};
  }
  const RowWriter writer(p, value, operands.output.element_bytes);
  for (int32_t row = work.region.rows.begin; row < work.region.rows.end; ++row) {
    uint8_t* const to = operands.output.at(row, 0, 0);
    const int32_t i = locate(p.rows, row, p.edge);
    if (i == kPadding || p.input_row_elements == 0) {
      writer.pad(to, p.output_row_elements);
    } else {
      writer.write(operands.inputs[0].at(p.first_row + i * p.rows.stride, 0, p.first + shift), to);
    }
  }
  return {};
}

}  // namespace

bool is_one_run(const CopyPattern& pattern, int32_t count) {
  CopyAxis all = kUnitAxis;
  for (int32_t i = 0; i < pattern.axis_count; ++i) {
    if (!merge(all, pattern.axes[i], pattern.edge)) return false;
  }
  return all.count == count && !all.is_padded() && (all.stride == 1 || count == 1);
}

Status prepare_copy(const CopyPattern& pattern, Extent input, Extent output, CopyParams* params) {
  CopyParams& p = *params;
  const bool empty = output.count() == 0;
  const int32_t row_axes = empty ? 0 : split_rows(pattern, input, output, &p.rows);
  if (row_axes == 0) {
    p.rows = kUnitAxis;
    input = {1, 1, input.count()};
    output = {1, 1, output.count()};
  }
  p.input_rows = input.rows;
  p.input_row_elements = input.row_elements();
  p.output_row_elements = output.row_elements();
  p.first_row = row_axes == 0 ? 0 : pattern.first / p.input_row_elements;
  p.first = pattern.first - p.first_row * p.input_row_elements;
  p.edge = pattern.edge;
  p.block = 1;
  p.axis_count = 1;
  p.axes[0] = kUnitAxis;
  for (int32_t i = row_axes; i < pattern.axis_count && !empty; ++i) {
    if (merge(p.axes[p.axis_count - 1], pattern.axes[i], p.edge)) continue;
    if (p.axis_count == CopyParams::kMaxAxes) {
      return {Code::kUnsupported, "it moves data along too many axes at once: the limit is 12"};
    }
    p.axes[p.axis_count++] = pattern.axes[i];
  }
  const CopyAxis& last = p.axes[p.axis_count - 1];
  if (p.axis_count > 1 && last.stride == 1 && !last.is_padded()) {
    p.block = last.count;
    --p.axis_count;
  }
  return {};
}

const Kernel kCopyKernel{layout_of, footprint_of, run};

}  // namespace tarn

// Operators that take parts of a tensor.
#include "tarn/compiler/operators/layout.h"
#include "tarn/kernels/movement/gather.h"

namespace tarn::ops {
namespace {

// Whether an operator near this one also reads the tensor, as when several cut it into tiles.
bool has_other_reader(const Operation& op, int32_t tensor) {
  constexpr int32_t kReach = 32;
  Model& model = op.graph.model();
  const int32_t own = op.graph.calls.frame().next_operator;
  for (int32_t index = max(own - kReach, int32_t{0});
       index < min(own + kReach, model.operator_count()); ++index) {
    StoredOperator other;
    if (index == own || !model.peek_operator(index, &other)) continue;
    if (other.inputs.size != 0 && other.inputs[0] == tensor) return true;
  }
  return false;
}

// A view keeps all of its tensor in memory, so a small part of a large one is better copied, unless
// the rest is needed anyway. State may change under a view, and a jump can't test one.
bool should_be_view(const Operation& op, const Tensor& input, int32_t count) {
  constexpr int32_t kSmallBytes = 1024;
  const GraphBuilder& graph = op.graph;
  if (!input.source.is_value() || count == 0 || count == input.shape.count() ||
      input.type == Type::kBool || graph.has_state() || graph.variables().size != 0) {
    return false;
  }
  return op.stored.outputs.size > 1 || input.bytes() <= kSmallBytes ||
         2 * int64_t{count} >= input.shape.count() || has_other_reader(op, op.stored.inputs[0]);
}

Status emit_output(Operation& op, const Tensor& input, const CopyPattern& pattern,
                   const Shape& shape) {
  TARN_TRY(op.require_output_type(input.type));
  TARN_TRY(op.set_output_shape(shape));
  Source view = input.source;
  if (is_one_run(pattern, shape.count()) && should_be_view(op, input, shape.count()) &&
      view.skip(pattern.first * size_of(input.type))) {
    op.chooser.set_method("no copy");
    op.output.source = view;
    op.emit_alias(op.output);
    return {};
  }
  return emit_copy(op, input, pattern, shape);
}

// The current output is the positions `part` along one axis.
Status emit_part(Operation& op, const Tensor& input, int32_t axis, Range part, bool drops_axis) {
  CopyPattern pattern;
  pattern.first = part.begin * stride_of(input.shape, axis);
  Shape shape;
  for (int32_t i = 0; i < input.shape.rank; ++i) {
    const int32_t size = i == axis ? part.size() : input.shape[i];
    pattern.add(size, stride_of(input.shape, i));
    if (i != axis || !drops_axis) shape.dims[shape.rank++] = size;
  }
  return emit_output(op, input, pattern, shape);
}

Status emit_even_parts(Operation& op, const Tensor& input, int32_t axis, bool drops_axis) {
  const int32_t count = op.stored.outputs.size;
  const int32_t size = input.shape[axis] / count;
  if (size * count != input.shape[axis] || (drops_axis && size != 1)) {
    return op.fail(Code::kInvalidModel, "axis % of the shape % doesn't divide into its % outputs",
                   axis, input.shape, count);
  }
  for (int32_t i = 0; i < count; ++i) {
    if (i > 0) TARN_TRY(op.next_output());
    TARN_TRY(emit_part(op, input, axis, {i * size, (i + 1) * size}, drops_axis));
  }
  return {};
}

// A first step checks the start, and the copy adds its position to every one that it reads.
Status emit_fed_slice(Operation& op, const CopyPattern& pattern, const Shape& shape) {
  const Tensor& input = op.inputs[0];
  TARN_TRY(op.require_output_type(input.type));
  TARN_TRY(op.set_output_shape(shape));
  Tensor start;
  start.type = Type::kInt32;
  op.emit<SliceStartParams>(kSliceStartKernel, 1) = {input.shape, shape};
  TARN_TRY(op.finish_step(&start));
  auto& p = op.emit<CopyParams>(kCopyKernel, input, start);
  p.second = CopyParams::Second::kShift;
  op.chooser.set_method("strided copy");
  return prepare_copy(pattern, {1, 1, input.shape.count()}, {1, 1, shape.count()}, &p);
}

// What a strided slice says about one axis.
struct Stepping {
  int64_t begin = 0;
  int64_t end = 0;
  int64_t step = 1;
  bool from_start = true;
  bool to_end = true;
  bool end_is_length = false;
};

// As in Python, ends beyond the axis are held to it. Returns the first position and the count.
Range positions_of(const Stepping& s, int32_t size) {
  const int64_t low = s.step > 0 ? 0 : -1;
  const int64_t high = low + size;
  const auto held = [&](int64_t i) { return clamp(i < 0 ? i + size : i, low, high); };
  const int64_t begin = s.from_start ? (s.step > 0 ? low : high) : held(s.begin);
  int64_t end = s.end_is_length ? clamp(begin + s.end, low, high) : held(s.end);
  if (s.to_end) end = s.step > 0 ? high : low;
  const auto span = static_cast<int32_t>(s.step > 0 ? end - begin : begin - end);
  const auto step = static_cast<int32_t>(min<int64_t>(max(s.step, -s.step), INT32_MAX));
  return span <= 0 ? Range{} : Range{static_cast<int32_t>(begin), divide_up(span, step)};
}

}  // namespace

Status slice(Operation& op) {
  const Tensor& input = op.inputs[0];
  const int32_t rank = input.shape.rank;
  if (!is_index_list(op.inputs[1], rank) || !is_index_list(op.inputs[2], rank)) {
    return op.fail(Code::kInvalidModel, "the start and the size must each be % integers", rank);
  }
  const bool fed = op.inputs[1].values == nullptr;
  Integers begin;
  Integers sizes;
  if (!fed) TARN_TRY(op.read_integers(op.inputs[1], "start", &begin));
  TARN_TRY(op.read_integers(op.inputs[2], "size", &sizes));

  CopyPattern pattern;
  Shape shape = input.shape;
  for (int32_t axis = 0; axis < rank; ++axis) {
    if (fed && sizes[axis] == -1) {
      return op.fail(Code::kUnsupported, "a size of -1 needs a start that is known at load");
    }
    const int64_t rest = int64_t{input.shape[axis]} - begin[axis];
    const int64_t size = sizes[axis] == -1 ? rest : sizes[axis];
    if (begin[axis] < 0 || size < 0 || size > rest) {
      return op.fail(Code::kInvalidModel, "% elements from % are out of range on axis % of %", size,
                     begin[axis], axis, input.shape);
    }
    shape.dims[axis] = static_cast<int32_t>(size);
    if (size > 0) pattern.first += begin[axis] * stride_of(input.shape, axis);
    pattern.add(shape[axis], stride_of(input.shape, axis));
  }
  return fed ? emit_fed_slice(op, pattern, shape) : emit_output(op, input, pattern, shape);
}

Status strided_slice(Operation& op) {
  enum : int32_t { kBeginMask, kEndMask, kEllipsisMask, kNewAxisMask, kShrinkMask, kOffset };
  const Tensor& input = op.inputs[0];
  Integers begin;
  Integers end;
  Integers steps;
  TARN_TRY(op.read_integers(op.inputs[1], "start", &begin));
  TARN_TRY(op.read_integers(op.inputs[2], "end", &end));
  TARN_TRY(op.read_integers(op.inputs[3], "strides", &steps));
  if (end.size != begin.size || steps.size != begin.size) {
    return op.fail(Code::kInvalidModel, "the start, the end and the strides differ in length");
  }
  const auto has = [&](int32_t mask, int32_t entry) {
    return (op.options.scalar<uint32_t>(mask) >> entry & 1) != 0;
  };
  // The axes that no entry names are taken whole: at the ellipsis, or else at the end.
  int32_t unnamed = input.shape.rank;
  for (int32_t entry = 0; entry < begin.size; ++entry) {
    if (!has(kEllipsisMask, entry) && !has(kNewAxisMask, entry)) --unnamed;
  }
  if (unnamed < 0)
    return op.fail(Code::kInvalidModel, "it slices more axes than % has", input.shape);

  CopyPattern pattern;
  Shape shape;
  int32_t axis = 0;
  for (int32_t entry = 0; entry <= begin.size; ++entry) {
    if (entry == begin.size || has(kEllipsisMask, entry)) {
      for (; unnamed > 0; --unnamed, ++axis) {
        pattern.add(input.shape[axis], stride_of(input.shape, axis));
        TARN_TRY(append_axis(op, &shape, input.shape[axis]));
      }
      continue;
    }
    if (has(kNewAxisMask, entry)) {
      TARN_TRY(append_axis(op, &shape, 1));
      continue;
    }
    if (steps[entry] == 0) return op.fail(Code::kInvalidModel, "a stride is zero");
    const int32_t size = input.shape[axis];
    const int32_t stride = stride_of(input.shape, axis++);
    if (has(kShrinkMask, entry)) {
      const int32_t index = has(kBeginMask, entry) ? 0 : begin[entry];
      if (index < -size || index >= size) {
        return op.fail(Code::kInvalidModel, "the index % is out of range for the size %", index,
                       size);
      }
      pattern.first += (index < 0 ? index + size : index) * stride;
      continue;
    }
    const auto [first, count] =
        positions_of({begin[entry], end[entry], steps[entry], has(kBeginMask, entry),
                      has(kEndMask, entry), op.options.scalar<uint8_t>(kOffset) != 0},
                     size);
    pattern.first += first * stride;
    pattern.add(count, count > 1 ? steps[entry] * stride : 0);
    TARN_TRY(append_axis(op, &shape, count));
  }
  return emit_output(op, input, pattern, shape);
}

Status split(Operation& op) {
  int32_t axis = 0;
  TARN_TRY(op.read_axis(op.inputs[0], op.inputs[1].shape.rank, &axis));
  return emit_even_parts(op, op.inputs[1], axis, false);
}

Status split_v(Operation& op) {
  const Tensor& input = op.inputs[0];
  const Tensor& sizes = op.inputs[1];
  const int32_t count = op.stored.outputs.size;
  int32_t axis = 0;
  TARN_TRY(op.read_axis(op.inputs[2], input.shape.rank, &axis));
  TARN_TRY(op.require_known_integers(sizes, "sizes"));
  const auto size_at = [&](int32_t i) {
    return load_integer(sizes.values, i, size_of(sizes.type));
  };

  // One size may be -1, for whatever the others leave.
  int64_t rest = input.shape[axis];
  int32_t open = 0;
  bool fits = sizes.shape.count() == count;
  for (int32_t i = 0; i < count && fits; ++i) {
    fits = size_at(i) >= -1 && size_at(i) <= rest;
    size_at(i) < 0 ? ++open : rest -= size_at(i);
  }
  if (!fits || open > 1 || (open == 0 && rest != 0)) {
    return op.fail(Code::kInvalidModel, "the sizes don't divide axis % of % into its % outputs",
                   axis, input.shape, count);
  }
  Range part;
  for (int32_t i = 0; i < count; ++i) {
    if (i > 0) TARN_TRY(op.next_output());
    part = {part.end, part.end + static_cast<int32_t>(size_at(i) < 0 ? rest : size_at(i))};
    TARN_TRY(emit_part(op, input, axis, part, false));
  }
  return {};
}

Status unpack(Operation& op) {
  enum : int32_t { kCount, kAxis };
  int32_t axis = 0;
  TARN_TRY(op.resolve_axis(op.options.scalar<int32_t>(kAxis), op.inputs[0].shape.rank, &axis));
  return emit_even_parts(op, op.inputs[0], axis, true);
}

}  // namespace tarn::ops

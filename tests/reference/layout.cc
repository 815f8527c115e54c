#include "reference/layout.h"

#include <algorithm>
#include <cstdlib>
#include <functional>

namespace reference {
namespace {

// `source` turns each output index into an index of the tensor that it returns, or gives null for
// a zero.
Tensor pick(const Tensor& like, const Shape& shape,
            const std::function<const Tensor*(Shape& index)>& source) {
  Tensor result(like, shape);
  Shape next(shape.size());
  for (size_t i = 0; i < result.count(); ++i, advance(next, shape)) {
    Shape index = next;
    const Tensor* from = source(index);
    if (from == nullptr) {
      result.push_real(0);
    } else if (from->is_float()) {
      result.reals.push_back(from->reals[broadcast_offset(index, from->shape)]);
    } else {
      result.integers.push_back(from->integers[broadcast_offset(index, from->shape)]);
    }
  }
  return result;
}

// The same, where each axis maps by itself. A position outside the input is a zero.
Tensor map_axes(const Tensor& input, const std::function<int(size_t axis)>& size,
                const std::function<int(size_t axis, int position)>& source) {
  Shape shape;
  for (size_t axis = 0; axis < input.shape.size(); ++axis) shape.push_back(size(axis));
  return pick(input, shape, [&](Shape& index) -> const Tensor* {
    for (size_t axis = 0; axis < index.size(); ++axis) {
      index[axis] = source(axis, index[axis]);
      if (index[axis] < 0 || index[axis] >= input.shape[axis]) return nullptr;
    }
    return &input;
  });
}

}  // namespace

Tensor pad(const Tensor& input, const std::vector<int>& amounts, bool mirrors) {
  return map_axes(
      input,
      [&](size_t axis) { return amounts[2 * axis] + input.shape[axis] + amounts[2 * axis + 1]; },
      [&](size_t axis, int position) {
        const int inside = position - amounts[2 * axis];
        const int last = input.shape[axis] - 1;
        return mirrors ? last - std::abs(last - std::abs(inside)) : inside;
      });
}

Tensor transpose(const Tensor& input, const std::vector<int>& order) {
  Shape shape = input.shape;
  for (size_t axis = 0; axis < order.size(); ++axis) shape[axis] = input.shape[order[axis]];
  return pick(input, shape, [&](Shape& index) {
    const Shape output = index;
    for (size_t axis = 0; axis < order.size(); ++axis) index[order[axis]] = output[axis];
    return &input;
  });
}

Tensor slice(const Tensor& input, const std::vector<int>& begin, const std::vector<int>& end,
             const std::vector<int>& steps) {
  return map_axes(
      input, [&](size_t axis) { return (end[axis] - begin[axis] + steps[axis] - 1) / steps[axis]; },
      [&](size_t axis, int position) { return begin[axis] + position * steps[axis]; });
}

Tensor tile(const Tensor& input, const std::vector<int>& times) {
  return map_axes(
      input, [&](size_t axis) { return input.shape[axis] * times[axis]; },
      [&](size_t axis, int position) { return position % input.shape[axis]; });
}

Tensor resize_nearest(const Tensor& input, const std::vector<int>& size) {
  const Shape shape{input.shape[0], size[0], size[1], input.shape[3]};
  return map_axes(
      input, [&](size_t axis) { return shape[axis]; },
      [&](size_t axis, int position) {
        // The format's own rule is in floats, and its roundings show.
        const float scale = static_cast<float>(input.shape[axis]) / static_cast<float>(shape[axis]);
        return std::min(static_cast<int>(static_cast<float>(position) * scale),
                        input.shape[axis] - 1);
      });
}

Tensor concatenate(const std::vector<const Tensor*>& pieces, int axis) {
  Shape shape = pieces[0]->shape;
  if (axis < 0) axis += static_cast<int>(shape.size());
  shape[axis] = 0;
  for (const Tensor* piece : pieces) shape[axis] += piece->shape[axis];
  return pick(*pieces[0], shape, [&](Shape& index) {
    auto piece = pieces.begin();
    while (index[axis] >= (*piece)->shape[axis]) index[axis] -= (*piece++)->shape[axis];
    return *piece;
  });
}

Tensor update_slice(Tensor input, const Tensor& box, const std::vector<int>& start) {
  Shape index(box.shape.size());
  for (size_t i = 0; i < box.count(); ++i, advance(index, box.shape)) {
    Shape place = index;
    for (size_t axis = 0; axis < place.size(); ++axis) {
      place[axis] += std::clamp(start[axis], 0, input.shape[axis] - box.shape[axis]);
    }
    const size_t at = broadcast_offset(place, input.shape);
    if (input.is_float()) {
      input.reals[at] = box.reals[i];
    } else {
      input.integers[at] = box.integers[i];
    }
  }
  return input;
}

}  // namespace reference

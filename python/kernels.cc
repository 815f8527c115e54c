// Pooling and reduction with no model.
#include <nanobind/stl/array.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <tuple>

#include "bridge.h"
#include "tarn/pooling.h"
#include "tarn/reduction.h"

namespace tarn::python {
namespace {

using Pair = std::pair<int32_t, int32_t>;
using ScaleAndZero = std::pair<float, int32_t>;

// Asks for the output's shape, makes the array, and has `compute` fill it.
template <class KernelOptions, class Compute>
nb::object new_result(const InputArray& input, Type output_type, const KernelOptions& options,
                      Status (*output_shape_of)(const Shape&, const KernelOptions&, Shape*),
                      Compute compute) {
  const Type type = type_of(input);
  const Shape shape = shape_of(input);
  Shape output_shape;
  require(output_shape_of(shape, options, &output_shape));
  const NewArray output(output_type, output_shape);
  require(without_gil([&] { return compute(type, shape, output); }));
  return output.array;
}

PoolOptions pool_options(Pair window, Pair stride, Padding padding) {
  PoolOptions options;
  std::tie(options.window_height, options.window_width) = window;
  std::tie(options.stride_height, options.stride_width) = stride;
  options.padding = padding;
  return options;
}

nb::object pool_array(Pool kind, const InputArray& input, Pair window, Pair stride, Padding padding,
                      Activation activation, ScaleAndZero from, ScaleAndZero to) {
  PoolOptions options = pool_options(window, stride, padding);
  options.activation = activation;
  options.input = {from.first, from.second};
  options.output = {to.first, to.second};
  return new_result(input, type_of(input), options, pool_output_shape,
                    [&](Type type, const Shape& shape, const NewArray& output) {
                      return pool(kind, type, input.data(), shape, options, output.data,
                                  output.count);
                    });
}

nb::object pool_indices_array(const InputArray& input, Pair window, Pair stride, Padding padding) {
  std::vector<uint8_t> scratch(size_t{1} << 17);  // The most that a call uses.
  PoolOptions options = pool_options(window, stride, padding);
  options.scratch = {scratch.data(), scratch.size()};
  return new_result(input, Type::kInt32, options, pool_output_shape,
                    [&](Type type, const Shape& shape, const NewArray& output) {
                      return max_pool_indices(type, input.data(), shape, options,
                                              static_cast<int32_t*>(output.data), output.count);
                    });
}

const int32_t* int32_of(const InputArray& array, const Shape& shape, const char* complaint) {
  if (type_of(array) != Type::kInt32 || shape_of(array) != shape) throw nb::value_error(complaint);
  return static_cast<const int32_t*>(array.data());
}

nb::object unpool_array(const InputArray& pooled, const InputArray& indices,
                        const std::vector<int32_t>& dims, Pair window, Pair stride, Padding padding,
                        int32_t zero_point) {
  PoolOptions options = pool_options(window, stride, padding);
  options.input.zero_point = zero_point;
  const Shape shape = shape_of(dims);
  Shape pooled_shape;
  require(pool_output_shape(shape, options, &pooled_shape));
  if (shape_of(pooled) != pooled_shape)
    throw nb::value_error("pooling that shape doesn't give the values' shape");
  const int32_t* const places =
      int32_of(indices, pooled_shape, "the indices must be int32, in the values' shape");
  const Type type = type_of(pooled);
  const NewArray output(type, shape);
  require(without_gil([&] {
    return unpool(type, pooled.data(), places, shape, options, output.data, output.count);
  }));
  return output.array;
}

// Each axis has its window, stride, dilation, and padding before and after.
nb::object reduce_window_array(Reduction kind, const InputArray& input,
                               const std::vector<std::array<int32_t, 5>>& axes, ScaleAndZero from,
                               ScaleAndZero to) {
  WindowOptions options;
  for (size_t i = 0; i < axes.size() && i < kMaxRank; ++i) {
    options.axes[i] = {axes[i][0], axes[i][1], axes[i][2], axes[i][3], axes[i][4]};
  }
  options.input = {from.first, from.second};
  options.output = {to.first, to.second};
  return new_result(input, type_of(input), options, reduce_window_output_shape,
                    [&](Type type, const Shape& shape, const NewArray& output) {
                      return reduce_window(kind, type, input.data(), shape, options, output.data,
                                           output.count);
                    });
}

nb::object top_k_array(const InputArray& input, int32_t k) {
  const Type type = type_of(input);
  const Shape shape = shape_of(input);
  Shape output_shape = shape;
  // The call itself refuses a scalar, and a k that is out of range.
  if (shape.rank > 0) output_shape.dims[shape.rank - 1] = std::clamp(k, 0, shape[shape.rank - 1]);
  const NewArray output(Type::kInt32, output_shape);
  require(without_gil([&] {
    return top_k(type, input.data(), shape, k, static_cast<int32_t*>(output.data), output.count);
  }));
  return output.array;
}

nb::object segments_array(Reduction kind, const InputArray& input, const InputArray& ids,
                          int32_t segments) {
  const Type type = type_of(input);
  const Shape shape = shape_of(input);
  const int32_t* const each =
      int32_of(ids, {shape[0]}, "there must be one int32 id for each slice along the first axis");
  Shape output_shape = shape;
  output_shape.dims[0] = segments;
  if (output_shape.count() < 0)
    throw nb::value_error("the number of segments is negative, or too large");
  const NewArray output(type, output_shape);
  require(without_gil([&] {
    return reduce_segments(kind, type, input.data(), shape, each, segments, output.data,
                           output.count);
  }));
  return output.array;
}

// `compute` takes the input's elements, their count and the output's elements.
template <class Compute>
nb::object map_floats(const InputArray& input, Compute compute) {
  if (type_of(input) != Type::kFloat32) throw nb::value_error("the array must be float32");
  const NewArray output(Type::kFloat32, shape_of(input));
  require(without_gil([&] {
    return compute(static_cast<const float*>(input.data()), output.count,
                   static_cast<float*>(output.data));
  }));
  return output.array;
}

nb::object power_array(const InputArray& input, float exponent) {
  return map_floats(input, [&](const float* from, size_t count, float* to) {
    return power(from, count, exponent, to);
  });
}

nb::object sign_array(const InputArray& input) {
  return map_floats(
      input, [](const float* from, size_t count, float* to) { return sign(from, count, to); });
}

nb::object reduce_array(Reduction kind, const InputArray& input, const std::vector<int32_t>& axes,
                        bool keep_dims, ScaleAndZero from, ScaleAndZero to) {
  ReduceOptions options;
  for (const int32_t axis : axes) options.axes.add(axis);
  options.keep_dims = keep_dims;
  options.input = {from.first, from.second};
  options.output = {to.first, to.second};
  return new_result(input, type_of(input), options, reduce_output_shape,
                    [&](Type type, const Shape& shape, const NewArray& output) {
                      return reduce(kind, type, input.data(), shape, options, output.data,
                                    output.count);
                    });
}

nb::object search_array(Extreme kind, const InputArray& input, int32_t axis) {
  ReduceOptions options;
  options.axes = {axis};
  return new_result(input, Type::kInt64, options, reduce_output_shape,
                    [&](Type type, const Shape& shape, const NewArray& output) {
                      return arg_extreme(kind, type, input.data(), shape, axis, Type::kInt64,
                                         output.data, output.count);
                    });
}

}  // namespace

void add_kernels(nb::module_& module) {
  nb::enum_<Pool>(module, "Pool")
      .value("average", Pool::kAverage)
      .value("max", Pool::kMax)
      .value("l2", Pool::kL2);
  nb::enum_<Padding>(module, "Padding")
      .value("valid", Padding::kValid)
      .value("same", Padding::kSame);
  nb::enum_<Activation>(module, "Activation")
      .value("none", Activation::kNone)
      .value("relu", Activation::kRelu)
      .value("relu_n1_to_1", Activation::kReluMinus1To1)
      .value("relu6", Activation::kRelu6);
  nb::enum_<Reduction>(module, "Reduction")
      .value("mean", Reduction::kMean)
      .value("sum", Reduction::kSum)
      .value("max", Reduction::kMax)
      .value("min", Reduction::kMin)
      .value("prod", Reduction::kProduct)
      .value("all", Reduction::kAll)
      .value("any", Reduction::kAny);
  nb::enum_<Extreme>(module, "Extreme").value("max", Extreme::kMax).value("min", Extreme::kMin);

  module.def("pool", pool_array);
  module.def("max_pool_indices", pool_indices_array);
  module.def("unpool", unpool_array);
  module.def("reduce_window", reduce_window_array);
  module.def("top_k", top_k_array);
  module.def("reduce_segments", segments_array);
  module.def("power", power_array);
  module.def("sign", sign_array);
  module.def("reduce", reduce_array);
  module.def("arg_extreme", search_array);
}

}  // namespace tarn::python

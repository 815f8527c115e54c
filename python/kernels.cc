// Pooling and reduction with no model.
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include <tuple>

#include "bridge.h"
#include "tarn/pooling.h"
#include "tarn/reduction.h"

namespace tarn::python {
namespace {

using Pair = std::pair<int32_t, int32_t>;
using ScaleAndZero = std::pair<float, int32_t>;

nb::object pool_array(Pool kind, const InputArray& input, Pair window, Pair stride, Padding padding,
                      Activation activation, ScaleAndZero from, ScaleAndZero to) {
  PoolOptions options;
  std::tie(options.window_height, options.window_width) = window;
  std::tie(options.stride_height, options.stride_width) = stride;
  options.padding = padding;
  options.activation = activation;
  options.input = {from.first, from.second};
  options.output = {to.first, to.second};

  const Type type = type_of(input);
  const Shape shape = shape_of(input);
  Shape output_shape;
  require(pool_output_shape(shape, options, &output_shape));
  const NewArray output(type, output_shape);
  require(without_gil(
      [&] { return pool(kind, type, input.data(), shape, options, output.data, output.count); }));
  return output.array;
}

nb::object reduce_array(Reduction kind, const InputArray& input, const std::vector<int32_t>& axes,
                        bool keep_dims, ScaleAndZero from, ScaleAndZero to) {
  ReduceOptions options;
  for (const int32_t axis : axes) options.axes.add(axis);
  options.keep_dims = keep_dims;
  options.input = {from.first, from.second};
  options.output = {to.first, to.second};

  const Type type = type_of(input);
  const Shape shape = shape_of(input);
  Shape output_shape;
  require(reduce_output_shape(shape, options, &output_shape));
  const NewArray output(type, output_shape);
  require(without_gil(
      [&] { return reduce(kind, type, input.data(), shape, options, output.data, output.count); }));
  return output.array;
}

nb::object search_array(Extreme kind, const InputArray& input, int32_t axis) {
  ReduceOptions options;
  options.axes = {axis};
  const Type type = type_of(input);
  const Shape shape = shape_of(input);
  Shape output_shape;
  require(reduce_output_shape(shape, options, &output_shape));
  const NewArray output(Type::kInt64, output_shape);
  require(without_gil([&] {
    return arg_extreme(kind, type, input.data(), shape, axis, Type::kInt64, output.data,
                       output.count);
  }));
  return output.array;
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
  module.def("reduce", reduce_array);
  module.def("arg_extreme", search_array);
}

}  // namespace tarn::python

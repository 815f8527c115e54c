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

nb::object pool_array(Pool kind, const InputArray& input, Pair window, Pair stride, Padding padding,
                      Activation activation, ScaleAndZero from, ScaleAndZero to) {
  PoolOptions options;
  std::tie(options.window_height, options.window_width) = window;
  std::tie(options.stride_height, options.stride_width) = stride;
  options.padding = padding;
  options.activation = activation;
  options.input = {from.first, from.second};
  options.output = {to.first, to.second};
  return new_result(input, type_of(input), options, pool_output_shape,
                    [&](Type type, const Shape& shape, const NewArray& output) {
                      return pool(kind, type, input.data(), shape, options, output.data,
                                  output.count);
                    });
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
  module.def("reduce", reduce_array);
  module.def("arg_extreme", search_array);
}

}  // namespace tarn::python

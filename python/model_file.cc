// What a model's file says, whether or not it loads. _native.pyi describes the tuples.
#include "model_file.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "tarn/compiler/tflite/model.h"

namespace tarn::python {
namespace {

nb::tuple free_axes_of(const StoredTensor& tensor) {
  std::vector<int32_t> axes;
  for (int32_t axis = 0; axis < tensor.shape.rank; ++axis) {
    if ((tensor.free_axes >> axis & 1) != 0) axes.push_back(axis);
  }
  return nb::tuple(nb::cast(axes));
}

// LiteRT's methods go by a tensor's index in the file, and tell "no scale" from a scale of 1.
// `shape` is null for the stored one.
nb::tuple describe_port(Model& model, int32_t index, const Shape* shape) {
  char cause[200];
  Text why(cause, sizeof cause);
  StoredTensor stored;
  const Code code = model.read_tensor(index, &stored, why);
  require({code, why.c_str()});
  nb::object quantization = nb::none();
  if (stored.scales.size > 0 && stored.type != Type::kFloat32) {
    quantization = nb::make_tuple(stored.quantization().scale, stored.quantization().zero_point);
  }
  return nb::make_tuple(to_python(stored.name), index,
                        to_python(shape != nullptr ? *shape : stored.shape), name_of(stored.type),
                        quantization, free_axes_of(stored));
}

nb::tuple stored_ports(const nb::bytes& file, const std::optional<std::string>& signature) {
  return describe_ports(file, signature, {});
}

template <class T>
nb::list list_of(Vector<T> values) {
  nb::list list;
  for (int32_t i = 0; i < values.size; ++i) list.append(values[i]);
  return list;
}

const char* stored_type_of(const StoredTensor& tensor) {
  if (tensor.is_handle) return "object";
  if (tensor.packing == Packing::kNone) return name_of(tensor.type);
  return tensor.packing == Packing::kInt4 ? "int4" : "float16";
}

// Like LiteRT, it passes over a tensor that it can't describe.
nb::list stored_tensors(const nb::bytes& file, int32_t subgraph) {
  Model model;
  require(model.open(file.data(), file.size()));
  if (subgraph < 0 || subgraph >= model.subgraph_count()) {
    throw nb::value_error("the model has no subgraph with this index");
  }
  model.select(subgraph);
  nb::list tensors;
  for (int32_t index = 0; index < model.tensor_count(); ++index) {
    char unused[4];
    Text why(unused, sizeof unused);
    StoredTensor tensor;
    if (model.read_tensor(index, &tensor, why) != Code::kOk) continue;
    model.read_stored_scales(index, &tensor);
    const nb::object offset =
        tensor.data == nullptr ? nb::none() : nb::cast(tensor.data - model.data());
    tensors.append(nb::make_tuple(to_python(tensor.name), index, to_python(tensor.shape),
                                  free_axes_of(tensor), stored_type_of(tensor),
                                  list_of(tensor.scales), list_of(tensor.zero_points),
                                  tensor.quantized_dimension, offset));
  }
  return tensors;
}

int32_t subgraph_count(const nb::bytes& file) {
  Model model;
  require(model.open(file.data(), file.size()));
  return model.subgraph_count();
}

nb::dict signatures(const nb::bytes& file) {
  Model model;
  require(model.open(file.data(), file.size()));
  nb::dict all;
  for (int32_t index = 0; index < model.signature_count(); ++index) {
    const auto ports = [&](bool outputs) {
      nb::dict tensors;
      SignaturePort port;
      for (int32_t i = 0; model.read_signature_port(index, outputs, i, &port); ++i) {
        tensors[to_python(port.name)] = port.tensor;
      }
      return tensors;
    };
    all[to_python(model.signature_name(index))] =
        nb::make_tuple(model.signature_subgraph(index), ports(false), ports(true));
  }
  require(model.check_bounds());
  return all;
}

}  // namespace

nb::tuple describe_ports(const nb::bytes& file, const std::optional<std::string>& signature,
                         const std::vector<Shape>& shapes) {
  Model model;
  require(model.open(file.data(), file.size()));
  if (signature) {
    char unused[4];
    Text why(unused, sizeof unused);
    int32_t subgraph = 0;
    model.select_signature(signature->c_str(), &subgraph, why);
  }
  size_t port = 0;
  const auto describe_each = [&](Vector<int32_t> indices) {
    nb::list list;
    for (int32_t i = 0; i < indices.size; ++i, ++port) {
      list.append(describe_port(model, indices[i], port < shapes.size() ? &shapes[port] : nullptr));
    }
    return list;
  };
  const nb::list inputs = describe_each(model.inputs());
  return nb::make_tuple(inputs, describe_each(model.outputs()));
}

void add_model_file(nb::module_& module) {
  module.def("stored_ports", stored_ports, nb::arg(), nb::arg().none());
  module.def("stored_tensors", stored_tensors);
  module.def("subgraph_count", subgraph_count);
  module.def("signatures", signatures);
}

}  // namespace tarn::python

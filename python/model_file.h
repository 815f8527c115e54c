// What a model's file says, whether or not it loads.
#pragma once

#include "bridge.h"

namespace tarn::python {

// The inputs and the outputs. Those past the end of `shapes` have their stored ones.
nb::tuple describe_ports(const nb::bytes& file, const std::optional<std::string>& signature,
                         const std::vector<Shape>& shapes);

void add_model_file(nb::module_& module);

}  // namespace tarn::python

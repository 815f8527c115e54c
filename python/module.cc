// tarn_ml._native. It checks only what keeps memory safe: the Python files give the good messages.
#include "bridge.h"
#include "model_file.h"

NB_MODULE(_native, module) {
  namespace nb = nanobind;
  // An interpreter that a daemon thread holds at exit is no leak worth printing.
  nb::set_leak_warnings(false);

  module.def("backends", [] {
    nb::list names;
    for (size_t i = 0; const tarn::Backend* backend = tarn::backend_at(i); ++i) {
      names.append(tarn::name_of(*backend));
    }
    return names;
  });
  tarn::python::add_engine(module);
  tarn::python::add_model_file(module);
  tarn::python::add_kernels(module);
  tarn::python::add_audio(module);
}

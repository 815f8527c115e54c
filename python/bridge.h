// Carries arrays, text and errors between Python and Tarn. All of it needs the GIL.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <optional>
#include <string>
#include <vector>

#include "tarn/backend.h"
#include "tarn/base/status.h"
#include "tarn/base/tensor.h"

namespace tarn::python {

namespace nb = nanobind;

using InputArray = nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>;

Type type_of(const InputArray& array);
Shape shape_of(const InputArray& array);
Shape shape_of(const std::vector<int32_t>& dims);

// An array that NumPy owns, so that it lasts as long as anything refers to it.
struct NewArray {
  NewArray(Type type, const Shape& shape);

  nb::object array;
  void* data;
  size_t count;
};

nb::tuple to_python(const Shape& shape);
// Names and messages hold a model's bytes, which need not be UTF-8.
nb::object to_python(const char* text);

// Raises ValueError for an error.
void require(const Status& status);

// The fastest if there is no name.
const Backend& backend_named(const std::optional<std::string>& name);

void retake_gil(PyThreadState* thread);

// `work` must not throw.
template <class Work>
Status without_gil(Work work) {
  PyThreadState* const thread = PyEval_SaveThread();
  const Status status = work();
  retake_gil(thread);
  return status;
}

void add_engine(nb::module_& module);
void add_kernels(nb::module_& module);
void add_audio(nb::module_& module);

}  // namespace tarn::python

#include "bridge.h"

#include <chrono>
#include <thread>

namespace tarn::python {

Type type_of(const InputArray& array) {
  const nb::dlpack::dtype dtype = array.dtype();
  if (dtype == nb::dtype<float>()) return Type::kFloat32;
  if (dtype == nb::dtype<int8_t>()) return Type::kInt8;
  if (dtype == nb::dtype<uint8_t>()) return Type::kUint8;
  if (dtype == nb::dtype<int16_t>()) return Type::kInt16;
  if (dtype == nb::dtype<int32_t>()) return Type::kInt32;
  if (dtype == nb::dtype<int64_t>()) return Type::kInt64;
  if (dtype == nb::dtype<uint32_t>()) return Type::kUint32;
  if (dtype == nb::dtype<uint64_t>()) return Type::kUint64;
  if (dtype == nb::dtype<bool>()) return Type::kBool;
  throw nb::value_error("Tarn has no such element type");
}

Shape shape_of(const InputArray& array) {
  if (array.ndim() > kMaxRank) throw nb::value_error("the array has more than 8 dimensions");
  Shape shape;
  shape.rank = static_cast<int32_t>(array.ndim());
  for (int32_t axis = 0; axis < shape.rank; ++axis) {
    if (array.shape(axis) > kMaxBytes) throw nb::value_error("the array is too large");
    shape.dims[axis] = static_cast<int32_t>(array.shape(axis));
  }
  return shape;
}

Shape shape_of(const std::vector<int32_t>& dims) {
  if (dims.size() > kMaxRank) throw nb::value_error("the shape has a rank above 8");
  Shape shape;
  for (const int32_t size : dims) shape.dims[shape.rank++] = size;
  return shape;
}

NewArray::NewArray(Type type, const Shape& shape)
    : array(nb::module_::import_("numpy").attr("empty")(to_python(shape), name_of(type))) {
  const auto view = nb::cast<nb::ndarray<>>(array);
  data = view.data();
  count = view.size();
}

nb::tuple to_python(const Shape& shape) {
  nb::list dims;
  for (int32_t axis = 0; axis < shape.rank; ++axis) dims.append(shape[axis]);
  return nb::tuple(dims);
}

nb::object to_python(const char* text) {
  return nb::bytes(text).attr("decode")("utf-8", "replace");
}

void require(const Status& status) {
  if (status.ok()) return;
  PyErr_SetObject(PyExc_ValueError, to_python(status.message()).ptr());
  throw nb::python_error();
}

const Backend& backend_named(const std::optional<std::string>& name) {
  if (!name) return fastest_backend();
  std::string names;
  for (size_t i = 0; const Backend* backend = backend_at(i); ++i) {
    if (*name == name_of(*backend)) return *backend;
    names += (i == 0 ? "" : ", ") + std::string(name_of(*backend));
  }
  throw nb::value_error(("this machine has no back end '" + *name + "', only " + names).c_str());
}

void retake_gil(PyThreadState* thread) {
  // Before 3.14, a Python that is shutting down ends a daemon thread here by unwinding its stack,
  // and our callers' destructors would then run without the GIL. It waits for the exit instead.
  struct Sleeper {
    bool has_gil = false;
    ~Sleeper() {
      while (!has_gil) std::this_thread::sleep_for(std::chrono::hours(1));
    }
  } sleeper;
  PyEval_RestoreThread(thread);
  sleeper.has_gil = true;
}

}  // namespace tarn::python

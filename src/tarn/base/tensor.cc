#include "tarn/base/tensor.h"

namespace tarn {

const char* name_of(Type type) {
  static constexpr const char* kNames[] = {"float32", "int8", "uint8",  "int16",  "int32",
                                           "int64",   "bool", "uint32", "uint64", "complex64"};
  return type <= Type::kComplex64 ? kNames[static_cast<int>(type)] : "an unknown type";
}

int32_t Shape::count() const {
  if (rank < 0 || rank > kMaxRank) return -1;
  int32_t product = 1;
  bool empty = false;
  for (int32_t axis = 0; axis < rank; ++axis) {
    const int32_t dim = dims[axis];
    if (__builtin_expect(dim <= 0, 0)) {
      if (dim < 0) return -1;
      empty = true;
    } else if (__builtin_mul_overflow(product, dim, &product)) {
      return -1;
    }
  }
  if (product > kMaxBytes) return -1;
  return empty ? 0 : product;
}

bool operator==(const Shape& a, const Shape& b) {
  if (a.rank != b.rank) return false;
  for (int32_t axis = 0; axis < a.rank && axis < kMaxRank; ++axis) {
    if (a[axis] != b[axis]) return false;
  }
  return true;
}

}  // namespace tarn

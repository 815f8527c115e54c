#include "tarn/base/tensor.h"

namespace tarn {

const char* name_of(Type type) {
  static constexpr const char* kNames[] = {"float32", "int8",  "uint8", "int16",
                                           "int32",   "int64", "bool"};
  return type <= Type::kBool ? kNames[static_cast<int>(type)] : "an unknown type";
}

int32_t Shape::count() const {
  if (rank < 0 || rank > kMaxRank) return -1;
  int64_t product = 1;
  bool empty = false;
  for (int32_t axis = 0; axis < rank; ++axis) {
    if (dims[axis] < 0) return -1;
    empty = empty || dims[axis] == 0;
    if (dims[axis] > 0) product *= dims[axis];
    if (product > kMaxBytes) return -1;
  }
  return empty ? 0 : static_cast<int32_t>(product);
}

bool operator==(const Shape& a, const Shape& b) {
  if (a.rank != b.rank) return false;
  for (int32_t axis = 0; axis < a.rank && axis < kMaxRank; ++axis) {
    if (a[axis] != b[axis]) return false;
  }
  return true;
}

}  // namespace tarn

#include "values.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <type_traits>

namespace tarn::cli {
namespace {

// Calls visit with a zero of the element type. Any byte may be in a bool tensor.
template <class Visit>
auto with_type(Type type, Visit visit) {
  switch (type) {
    case Type::kFloat32:
      return visit(float{});
    case Type::kInt8:
      return visit(int8_t{});
    case Type::kInt16:
      return visit(int16_t{});
    case Type::kInt32:
      return visit(int32_t{});
    case Type::kInt64:
      return visit(int64_t{});
    default:
      return visit(uint8_t{});
  }
}

double dequantized(const TensorInfo& tensor, double stored) {
  return (stored - tensor.quantization.zero_point) * tensor.quantization.scale;
}

}  // namespace

double real_value(const TensorInfo& tensor, const void* data, size_t index) {
  return with_type(tensor.type, [&](auto stored) {
    std::memcpy(&stored, static_cast<const uint8_t*>(data) + index * sizeof stored, sizeof stored);
    return dequantized(tensor, static_cast<double>(stored));
  });
}

void set_real_value(const TensorInfo& tensor, void* data, size_t index, double value) {
  with_type(tensor.type, [&](auto stored) {
    using T = decltype(stored);
    if constexpr (std::is_integral_v<T>) {
      value = std::round(value / tensor.quantization.scale) + tensor.quantization.zero_point;
      value = std::clamp<double>(value, std::numeric_limits<T>::min(),
                                 std::min<int64_t>(std::numeric_limits<T>::max(), INT32_MAX));
    }
    stored = static_cast<T>(value);
    std::memcpy(static_cast<uint8_t*>(data) + index * sizeof stored, &stored, sizeof stored);
  });
}

std::pair<double, double> real_range(const TensorInfo& tensor) {
  return with_type(tensor.type, [&](auto stored) {
    using Limits = std::numeric_limits<decltype(stored)>;
    return std::pair{dequantized(tensor, static_cast<double>(Limits::lowest())),
                     dequantized(tensor, static_cast<double>(Limits::max()))};
  });
}

}  // namespace tarn::cli

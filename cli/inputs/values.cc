#include "inputs/values.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "support/text.h"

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
    case Type::kUint32:
      return visit(uint32_t{});
    case Type::kUint64:
      return visit(uint64_t{});
    default:
      return visit(uint8_t{});
  }
}

double dequantized(const TensorInfo& tensor, double stored) {
  if (!is_quantized(tensor.type)) return stored;
  return (stored - tensor.quantization.zero_point) * tensor.quantization.scale;
}

bool holds(Type type, double value) {
  const auto [low, high] = stored_range(type);
  if (type == Type::kFloat32) return !std::isfinite(value) || std::abs(value) <= high;
  // From 2^53 on, a double may have lost the integer's last digits.
  return value >= low && value <= high && value == std::round(value) && std::abs(value) < 0x1p53;
}

}  // namespace

std::vector<double> real_values(const TensorInfo& tensor, const Bytes& data) {
  return with_type(tensor.type, [&](auto stored) {
    std::vector<double> values(data.size() / sizeof stored);
    for (size_t i = 0; i < values.size(); ++i) {
      std::memcpy(&stored, &data[i * sizeof stored], sizeof stored);
      values[i] = dequantized(tensor, static_cast<double>(stored));
    }
    return values;
  });
}

Range stored_range(Type type) {
  if (type == Type::kBool) return {0, 1};
  return with_type(type, [](auto stored) {
    using Limits = std::numeric_limits<decltype(stored)>;
    return Range{static_cast<double>(Limits::lowest()), static_cast<double>(Limits::max())};
  });
}

Range real_range(const TensorInfo& tensor) {
  const auto [low, high] = stored_range(tensor.type);
  return {dequantized(tensor, low), dequantized(tensor, high)};
}

bool is_rescaled(const TensorInfo& tensor) {
  return is_quantized(tensor.type) &&
         (tensor.quantization.scale != 1 || tensor.quantization.zero_point != 0);
}

Bytes from_real_values(const TensorInfo& tensor, const std::vector<double>& values, Notes& notes) {
  if (!is_quantized(tensor.type)) return from_stored_values(tensor.type, values);
  const auto [low, high] = stored_range(tensor.type);
  std::vector<double> stored(values.size());
  size_t clipped = 0;
  for (size_t i = 0; i < values.size(); ++i) {
    if (std::isnan(values[i]))
      refuse("value {} is NaN, which {} can't hold", i, name_of(tensor.type));
    const auto value = static_cast<float>(std::clamp(values[i], -1e38, 1e38));
    const double steps =
        double{std::round(value / tensor.quantization.scale)} + tensor.quantization.zero_point;
    // A range's own ends can round one step past it.
    clipped += steps < low - 1 || steps > high + 1;
    stored[i] = std::clamp(steps, low, high);
  }
  if (clipped != 0) {
    notes.push_back(fmt::format("{} of {} clipped to the input's range of {:.4g} to {:.4g}",
                                clipped, counted(values.size(), "value"), real_range(tensor).first,
                                real_range(tensor).second));
  }
  return from_stored_values(tensor.type, stored);
}

Bytes from_stored_values(Type type, const std::vector<double>& values) {
  return with_type(type, [&](auto stored) {
    Bytes data(values.size() * sizeof stored);
    for (size_t i = 0; i < values.size(); ++i) {
      if (!holds(type, values[i])) {
        refuse("value {} is {}, which {} can't hold", i, values[i], name_of(type));
      }
      stored = static_cast<decltype(stored)>(values[i]);
      std::memcpy(&data[i * sizeof stored], &stored, sizeof stored);
    }
    return data;
  });
}

}  // namespace tarn::cli

// What every part of the command shares.
#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tarn/base/tensor.h"

namespace tarn::cli {

using Bytes = std::vector<uint8_t>;
using ByteSpan = std::string_view;

// What was done to make a file fit, for the user to check.
using Notes = std::vector<std::string>;

inline ByteSpan span_of(const Bytes& bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline Bytes bytes_of(ByteSpan span) { return {span.begin(), span.end()}; }

// The model, an input or an output path can't be used: exit 1.
struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The model loads, but has no result for the values that it was given.
struct FailedInference : Refusal {
  using Refusal::Refusal;
};

// The command line is wrong: exit 2.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <class... Arguments>
[[noreturn]] void refuse(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw Refusal(fmt::format(format, std::forward<Arguments>(arguments)...));
}

std::vector<int64_t> dims_of(const Shape& shape);

// "[1, 32, 20, 3]"
std::string describe(const std::vector<int64_t>& dims);

// "int8 [1, 32, 20, 3]"
std::string describe(const TensorInfo& tensor);

// Whether its elements stand for real numbers, and not for indices or truths.
inline bool holds_reals(const TensorInfo& tensor) {
  return tensor.type == Type::kFloat32 || is_quantized(tensor.type);
}

std::vector<int64_t> without_ones(std::vector<int64_t> dims);

}  // namespace tarn::cli

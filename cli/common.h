// What every part of the command shares.
#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "tarn/interpreter.h"

namespace tarn::cli {

using Bytes = std::vector<uint8_t>;

// The model, an input or an output path can't be used: exit 1.
struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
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

// Text from a model, safe to show on a terminal.
std::string printable(std::string text);

}  // namespace tarn::cli

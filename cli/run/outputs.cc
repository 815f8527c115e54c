#include "run/outputs.h"

#include <algorithm>
#include <cmath>

#include "formats/npy.h"
#include "inputs/values.h"
#include "support/files.h"
#include "support/terminal.h"
#include "tarn/base/basics.h"

namespace tarn::cli {
namespace {

void print_ranking(const char* title, const std::vector<Score>& scores, const Labels& labels) {
  fmt::print("  {}:\n", title);
  for (const Score& score : scores) {
    std::string line = fmt::format("[{}]", score.index);
    if (score.index < labels.size())
      line += " " + labels[score.index] + (std::isnan(score.value) ? "" : ":");
    if (labels.empty() || !std::isnan(score.value)) line += fmt::format(" {:.4g}", score.value);
    fmt::print("    {}\n", &score == scores.data() ? styled(line, Style::kBold) : line);
  }
}

// From the stored bytes, since a double can't hold every int64.
std::string format_integer(const TensorInfo& tensor, const Bytes& data, size_t index) {
  if (tensor.type == Type::kBool) return std::to_string(data[index]);
  const auto at = static_cast<int32_t>(index);
  if (tensor.type == Type::kUint32) return std::to_string(load<uint32_t>(data.data(), at));
  if (tensor.type == Type::kUint64) return std::to_string(load<uint64_t>(data.data(), at));
  return std::to_string(load_integer(data.data(), at, size_of(tensor.type)));
}

// A row for each run of the last axis.
std::string format_csv(const TensorInfo& tensor, const Bytes& data, bool keeps_last_axis) {
  const std::vector<double> values = real_values(tensor, data);
  const std::vector<int64_t> dims =
      keeps_last_axis ? dims_of(tensor.shape) : without_ones(dims_of(tensor.shape));
  std::string text;
  for (size_t i = 0; i < values.size(); ++i) {
    // With a point, so that reading it back leaves no doubt that it is a real number.
    text += holds_reals(tensor) ? fmt::format("{:#}", static_cast<float>(values[i]))
                                : format_integer(tensor, data, i);
    text += dims.empty() || (i + 1) % dims.back() == 0 ? '\n' : ',';
  }
  return text;
}

}  // namespace

std::string first_values(const TensorInfo& tensor, const Bytes& data) {
  constexpr size_t kShown = 16;
  const std::vector<double> values = real_values(tensor, data);
  std::string line;
  for (size_t i = 0; i < std::min(kShown, values.size()); ++i) {
    line += " " + (holds_reals(tensor) ? fmt::format("{:.4g}", values[i])
                                       : format_integer(tensor, data, i));
  }
  return line + (values.size() > kShown ? " ..." : "");
}

void print_values(const TensorInfo& tensor, const Bytes& data, const Labels& labels, size_t top) {
  const std::vector<double> values = real_values(tensor, data);
  fmt::print("  values:{}\n", first_values(tensor, data));
  if (labels_suit(labels, tensor)) {
    print_ranking("classes", top_classes(tensor, data, top), labels);
  } else if (holds_reals(tensor) && values.size() > 1) {
    print_ranking("largest", largest(values, top), {});
  }
}

Bytes format_output(const std::string& path, const TensorInfo& tensor, const Bytes& data,
                    bool keeps_last_axis) {
  const std::string extension = extension_of(path);
  if (extension == ".bin" || extension == ".raw") return data;
  if (extension == ".csv") return bytes_of(format_csv(tensor, data, keeps_last_axis));
  if (!extension.empty() && extension != ".npy") {
    fmt::print(stderr, "note: '{}' gets the .npy format: the others are .csv and .bin\n", path);
  }
  return format_npy(tensor, data);
}

}  // namespace tarn::cli

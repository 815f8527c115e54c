#include "run/classes.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "formats/labels.h"
#include "inputs/values.h"
#include "support/files.h"
#include "support/text.h"

namespace tarn::cli {

Labels read_labels(const std::string& path) {
  if (path.empty()) return {};
  const Bytes file = read_file(path, "labels");
  try {
    return parse_labels(span_of(file));
  } catch (const Refusal& refusal) {
    refuse("the labels file '{}': {}", path, refusal.what());
  }
}

size_t class_count(const TensorInfo& tensor) {
  const auto count = static_cast<size_t>(tensor.shape.count());
  if (!holds_reals(tensor)) return count != 1 ? 0 : tensor.type == Type::kBool ? 2 : SIZE_MAX;
  if (without_ones(dims_of(tensor.shape)).size() > 1) return 0;
  return count == 1 ? 2 : count;
}

bool labels_suit(const Labels& labels, const TensorInfo& tensor) {
  return !labels.empty() &&
         (class_count(tensor) == labels.size() || class_count(tensor) == SIZE_MAX);
}

void check_labels(const Labels& labels, const std::vector<TensorInfo>& tensors) {
  std::vector<std::string> found;
  bool lacks_one = false;
  for (const TensorInfo& tensor : tensors) {
    if (labels.empty() || labels_suit(labels, tensor)) return;
    found.push_back(describe(tensor));
    lacks_one |= class_count(tensor) == labels.size() + 1;
  }
  refuse("the labels file has {}, but no output has that many classes ({}){}",
         counted(labels.size(), "label"), fmt::join(found, "; "),
         lacks_one ? ": some models have a background class first" : "");
}

std::vector<Score> largest(const std::vector<double>& values, size_t most) {
  std::vector<Score> scores(values.size());
  for (size_t i = 0; i < values.size(); ++i) scores[i] = {i, values[i]};
  const auto rank = [](const Score& score) {
    return std::pair{std::isnan(score.value) ? HUGE_VAL : -score.value, score.index};
  };
  const auto end = scores.begin() + std::min(most, scores.size());
  std::partial_sort(scores.begin(), end, scores.end(),
                    [&](const Score& a, const Score& b) { return rank(a) < rank(b); });
  return {scores.begin(), end};
}

std::vector<Score> top_classes(const TensorInfo& tensor, const Bytes& data, size_t most) {
  const std::vector<double> values = real_values(tensor, data);
  if (std::any_of(values.begin(), values.end(), [](double x) { return std::isnan(x); })) {
    throw FailedInference("the output has NaN among its scores, so it names no class");
  }
  if (values.size() != 1) return largest(values, most);
  const double value = values[0];
  if (!holds_reals(tensor)) {
    if (value < 0 || value > INT32_MAX) {
      throw FailedInference(fmt::format("the output is {}, which is no class's index", value));
    }
    return {{static_cast<size_t>(value), NAN}};
  }
  if (!(value >= 0 && value <= 1)) {
    refuse(
        "the output is {:.4g}, but one number can choose between two classes only as a probability",
        value);
  }
  return largest({1 - value, value}, most);
}

}  // namespace tarn::cli

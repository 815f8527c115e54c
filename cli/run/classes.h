// Reads a model's output as a choice among classes.
#pragma once

#include "support/common.h"

namespace tarn::cli {

using Labels = std::vector<std::string>;

// None for an empty path.
Labels read_labels(const std::string& path);

struct Score {
  size_t index;
  double value;  // NaN if the model gives only the class.
};

// A tensor can stand for classes in three ways: a score for each, the winner's index, or the
// probability of the second of two. Gives their number, SIZE_MAX for an index, or 0 for none.
size_t class_count(const TensorInfo& tensor);

// A score for each of several. One number is a measurement, unless the user names classes for it.
inline bool has_class_scores(const TensorInfo& tensor) {
  return class_count(tensor) != 0 && tensor.shape.count() > 1;
}

// Its index, if it has no label.
inline std::string label_of(const Labels& labels, size_t index) {
  return index < labels.size() ? labels[index] : std::to_string(index);
}

bool labels_suit(const Labels& labels, const TensorInfo& tensor);

// Refuses labels that suit none of the tensors.
void check_labels(const Labels& labels, const std::vector<TensorInfo>& tensors);

// The best first, and the lower index among equals.
std::vector<Score> top_classes(const TensorInfo& tensor, const Bytes& data, size_t most);

// The largest elements of any tensor, in the same order.
std::vector<Score> largest(const std::vector<double>& values, size_t most);

}  // namespace tarn::cli

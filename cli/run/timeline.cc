#include "run/timeline.h"

#include <algorithm>
#include <cmath>

#include "run/outputs.h"
#include "support/terminal.h"
#include "support/text.h"

namespace tarn::cli {
namespace {

constexpr size_t kMaxLines = 50;

std::string moment_of(const Timeline& timeline, size_t step) {
  const std::vector<double>& seconds = timeline.sequence.seconds;
  return seconds.empty() ? fmt::format("step {}", step) : fmt::format("{:.3f} s", seconds[step]);
}

// Steps by classes. A lone score is that of one class.
class Scores {
 public:
  explicit Scores(const Timeline& timeline)
      : labels_(timeline.labels),
        values_(real_values(timeline.tensor, timeline.data)),
        classes_(timeline.tensor.shape.count()),
        are_scores_(holds_reals(timeline.tensor) && class_count(timeline.tensor) != 0 &&
                    std::all_of(values_.begin(), values_.end(),
                                [](double value) { return value >= 0 && value <= 1; })) {}

  bool are_scores() const { return are_scores_; }
  size_t steps() const { return values_.size() / classes_; }
  size_t classes() const { return classes_; }
  double at(size_t step, size_t index) const { return values_[step * classes_ + index]; }

  // The highest within some steps, as its place among all the values.
  size_t peak(size_t first, size_t end) const {
    return std::max_element(values_.begin() + first * classes_, values_.begin() + end * classes_) -
           values_.begin();
  }

  // With a space before it, if there is one. A lone score is the second of two labels'.
  std::string name_of(size_t index) const {
    if (classes_ == 1) return labels_.size() == 2 ? " " + labels_[1] : "";
    return fmt::format(" [{}]{}", index, index < labels_.size() ? " " + labels_[index] : "");
  }

 private:
  const Labels& labels_;
  std::vector<double> values_;
  size_t classes_;
  bool are_scores_;
};

void draw_scores(const Timeline& timeline, const Scores& scores) {
  constexpr double kBarLength = 30;
  const size_t each = (scores.steps() + kMaxLines - 1) / kMaxLines;
  fmt::print("  {}:\n", each == 1 ? "the highest score at each step"
                                  : fmt::format("the highest score in each {} steps", each));
  for (size_t first = 0; first < scores.steps(); first += each) {
    const size_t peak = scores.peak(first, std::min(first + each, scores.steps()));
    const size_t step = peak / scores.classes();
    const size_t index = peak % scores.classes();
    const double score = scores.at(step, index);
    fmt::print("  {:>10}  {:.3f} |{:<30}|{}\n", moment_of(timeline, step), score,
               std::string(static_cast<size_t>(std::lround(score * kBarLength)), '#'),
               scores.classes() == 1 ? "" : scores.name_of(index));
  }
}

// A class is detected when the mean of its latest scores rises to the threshold.
void print_detections(const Timeline& timeline, const Scores& scores,
                      const DetectionOptions& options) {
  std::vector<double> sums(scores.classes());
  std::vector<bool> was_above(scores.classes());
  std::vector<std::string> lines;
  for (size_t step = 0; step < scores.steps(); ++step) {
    for (size_t index = 0; index < scores.classes(); ++index) {
      // Scores are at most 1, so a running sum in double loses nothing that shows.
      sums[index] += scores.at(step, index);
      if (step >= options.smoothing) sums[index] -= scores.at(step - options.smoothing, index);
      const double mean = sums[index] / static_cast<double>(options.smoothing);
      const bool is_above = mean >= options.threshold;
      if (is_above && !was_above[index]) {
        lines.push_back(fmt::format("detected{} at {}: {:.3f}", scores.name_of(index),
                                    moment_of(timeline, step), mean));
      }
      was_above[index] = is_above;
    }
  }
  fmt::print("  {}, where the mean of {} reaches {:g}{}\n", counted(lines.size(), "detection"),
             counted(options.smoothing, "step"), options.threshold, lines.empty() ? "" : ":");
  for (const std::string& line : lines) fmt::print("    {}\n", styled(line, Style::kBold));
}

void list_values(const Timeline& timeline) {
  const size_t steps = timeline.sequence.inputs.size();
  const size_t bytes = timeline.tensor.bytes;
  for (size_t step = 0; step < std::min(steps, kMaxLines); ++step) {
    const Bytes data = bytes_of(span_of(timeline.data).substr(step * bytes, bytes));
    fmt::print("  {:>10}:{}\n", moment_of(timeline, step), first_values(timeline.tensor, data));
  }
  if (steps > kMaxLines) fmt::print("  and {} more steps: -o writes them all\n", steps - kMaxLines);
}

}  // namespace

void print_timeline(const Timeline& timeline, const DetectionOptions& options) {
  const Scores scores(timeline);
  if (!scores.are_scores()) return list_values(timeline);
  draw_scores(timeline, scores);
  print_detections(timeline, scores, options);
}

}  // namespace tarn::cli

#include "run/folder.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "formats/csv_cells.h"
#include "run/sample_run.h"
#include "support/files.h"
#include "support/table.h"
#include "support/terminal.h"
#include "support/text.h"

namespace tarn::cli {
namespace {

constexpr size_t kMaxListed = 10;

const Chosen& judged_result(const Selection& selection, const Labels& labels) {
  std::vector<const Chosen*> candidates;
  for (const Chosen& chosen : selection.results) {
    if (labels.empty() || labels_suit(labels, selection.tensor(chosen)))
      candidates.push_back(&chosen);
  }
  if (candidates.size() != 1) {
    refuse("a folder is judged by one output, and {} could serve: choose one with --tensor",
           candidates.size());
  }
  return *candidates[0];
}

// What the model made of each sample.
class Results {
 public:
  Results(const TensorInfo& tensor, Labels labels, bool classifies)
      : tensor_(tensor), labels_(std::move(labels)), classifies_(classifies) {}

  void add(const Sample& sample, const Bytes& output) {
    Row row{&sample, {}, {}};
    if (classifies_) row.best = top_classes(tensor_, output, 1)[0];
    if (!classifies_) row.values = real_values(tensor_, output);
    rows_.push_back(std::move(row));
  }

  void print_each() const {
    constexpr size_t kShown = 8;
    Table table{{{"file"}, {classifies_ ? "class" : "values"}, {classifies_ ? "score" : "", true}}};
    for (const Row& row : rows_) {
      std::string values;
      for (size_t i = 0; i < std::min(kShown, row.values.size()); ++i)
        values += fmt::format("{:.4g} ", row.values[i]);
      if (row.values.size() > kShown) values += "...";
      table.rows.push_back(
          {row.sample->name, classifies_ ? label(row.best.index) : values, score(row)});
    }
    print_table(table);
  }

  void print_accuracy() const {
    Table mistakes{{{"wrong"}, {"taken for"}, {"score", true}}};
    std::map<size_t, std::pair<size_t, size_t>> right_and_all;
    size_t right = 0;
    for (const Row& row : rows_) {
      const bool is_right = row.best.index == row.sample->truth;
      auto& tally = right_and_all[row.sample->truth.value_or(0)];
      tally = {tally.first + is_right, tally.second + 1};
      right += is_right;
      if (!is_right && mistakes.rows.size() < kMaxListed) {
        mistakes.rows.push_back({row.sample->name, label(row.best.index), score(row)});
      }
    }
    if (!mistakes.rows.empty()) {
      print_table(mistakes);
      const size_t unlisted = rows_.size() - right - mistakes.rows.size();
      if (unlisted != 0) fmt::print("and {} more, which -o results.csv lists\n", unlisted);
      fmt::print("\n");
    }
    const auto percent = [](size_t part, size_t all) {
      return fmt::format("{:.2f}%", 100.0 * part / all);
    };
    Table classes{{{"class"}, {"files", true}, {"right", true}, {"share", true}}};
    for (const auto& [index, tally] : right_and_all) {
      classes.rows.push_back({label(index), std::to_string(tally.second),
                              std::to_string(tally.first), percent(tally.first, tally.second)});
    }
    print_table(classes);
    fmt::print("\n{} ({} of {})\n",
               styled("accuracy: " + percent(right, rows_.size()), Style::kBold), right,
               rows_.size());
  }

  std::string csv() const {
    std::string text = classifies_ ? "file,expected,predicted,score" : "file";
    for (size_t i = 0; i < rows_[0].values.size(); ++i) text += fmt::format(",value_{}", i);
    for (const Row& row : rows_) {
      text += "\n" + format_csv_text(row.sample->name);
      for (const double value : row.values) text += fmt::format(",{:.9g}", value);
      if (!classifies_) continue;
      const std::optional<size_t> truth = row.sample->truth;
      text += fmt::format(",{},{},{}", truth ? format_csv_text(label(*truth)) : "",
                          format_csv_text(label(row.best.index)), score(row, 9));
    }
    return text + "\n";
  }

  bool empty() const { return rows_.empty(); }

 private:
  struct Row {
    const Sample* sample;
    Score best;
    std::vector<double> values;
  };

  std::string label(size_t index) const { return label_of(labels_, index); }

  std::string score(const Row& row, int digits = 4) const {
    return !classifies_ || std::isnan(row.best.value)
               ? ""
               : fmt::format("{:.{}g}", row.best.value, digits);
  }

  const TensorInfo& tensor_;
  Labels labels_;
  bool classifies_;
  std::vector<Row> rows_;
};

}  // namespace

void run_folder(const Selection& selection, const Labels& labels, const RunOptions& options) {
  const Survey& survey = selection.engine->survey();
  if (survey.inputs.size() != 1) {
    refuse("a folder needs a model with one input, and this has {}", survey.inputs.size());
  }
  const Chosen& result = judged_result(selection, labels);
  const TensorInfo& tensor = selection.tensor(result);
  std::vector<std::string> others = options.outputs;
  others.push_back(options.labels_path);
  const Samples samples = find_samples(options.inputs[0], others, labels, class_count(tensor));
  const bool has_truth = samples.list[0].truth.has_value();
  Results results(tensor, samples.labels, has_truth || !labels.empty() || has_class_scores(tensor));

  const SampleRun run = run_samples(
      samples.list,
      [&](const Sample& sample) { return read_input(sample.path, 0, survey, options.conversion); },
      [&](const Sample& sample, const Bytes& input) {
        results.add(sample, selection.engine->run({input}).outputs[result.output]);
      });

  if (has_truth && !results.empty()) results.print_accuracy();
  if (!has_truth && !results.empty() && (options.outputs.empty() || run.refused != 0))
    results.print_each();
  run.require_all();
  if (!options.outputs.empty()) write_files({{options.outputs[0], bytes_of(results.csv())}});
}

}  // namespace tarn::cli

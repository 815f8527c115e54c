// `tarn compare`: takes the user's files through both models.
#include <algorithm>

#include "compare/model_pair.h"
#include "run/sample_run.h"
#include "support/files.h"
#include "support/text.h"

namespace tarn::cli {
namespace {

// The one that labels, and a folder's classes, are about.
size_t judged_output(const Comparison& comparison) {
  const auto is_judged = [&](const ComparedOutput& output) {
    return comparison.labels.empty() ? class_count(output.tensor) != 0
                                     : labels_suit(comparison.labels, output.tensor);
  };
  const auto& outputs = comparison.outputs;
  const auto found = std::find_if(outputs.begin(), outputs.end(), is_judged);
  return found == outputs.end() ? 0 : found - outputs.begin();
}

// Files and folders, for a model with one input.
std::vector<Sample> gather_samples(const CompareOptions& options, Comparison& comparison) {
  const size_t classes = class_count(comparison.outputs[comparison.judged_output].tensor);
  std::vector<Sample> samples;
  for (const std::string& path : options.inputs) {
    if (!is_folder(path)) {
      samples.push_back({path, printable(path), {}});
      continue;
    }
    Samples found = find_samples(path, {options.labels_path}, comparison.labels, classes);
    comparison.labels = std::move(found.labels);
    samples.insert(samples.end(), found.list.begin(), found.list.end());
  }
  return samples;
}

void compare_once(ModelPair& models, const std::vector<std::string>& paths,
                  const CompareOptions& options, Comparison& comparison) {
  const Survey read_as = models.reading(paths, options.conversion);
  const InputSteps steps = options.sequence
                               ? read_sequence(paths, read_as, options.conversion).inputs
                               : InputSteps{read_inputs(paths, read_as, options.conversion)};
  models.compare(steps, read_as, printable(paths[0]), {}, comparison);
}

}  // namespace

void compare_command(const Settings& settings, const CompareOptions& options) {
  const bool has_folder = std::any_of(options.inputs.begin(), options.inputs.end(), is_folder);
  if (options.sequence && has_folder) throw UsageError("a sequence takes files and no folder");
  Settings quantized = settings;
  quantized.model_path = options.quantized_path;
  ModelPair models(settings, quantized);
  if (has_folder && models.input_count() != 1) {
    refuse("a folder needs a model with one input, and this has {}", models.input_count());
  }
  Comparison comparison = models.start_comparison();
  comparison.labels = read_labels(options.labels_path);
  std::vector<TensorInfo> outputs;
  outputs.reserve(comparison.outputs.size());
  for (const ComparedOutput& output : comparison.outputs) outputs.push_back(output.tensor);
  check_labels(comparison.labels, outputs);
  comparison.judged_output = judged_output(comparison);

  SampleRun run;
  if (models.input_count() != 1 || (options.inputs.size() == 1 && !has_folder)) {
    compare_once(models, options.inputs, options, comparison);
  } else if (options.sequence) {
    for (const std::string& path : options.inputs)
      compare_once(models, {path}, options, comparison);
  } else {
    Survey read_as;
    run = run_samples(
        gather_samples(options, comparison),
        [&](const Sample& sample) {
          read_as = models.reading({sample.path}, options.conversion);
          return read_input(sample.path, 0, read_as, options.conversion);
        },
        [&](const Sample& sample, const Bytes& input) {
          models.compare({{input}}, read_as, sample.name, sample.truth, comparison);
        });
  }

  comparison.mark_layers();
  if (comparison.inferences != 0) settings.json ? print_json(comparison) : print_text(comparison);
  run.require_all();
}

}  // namespace tarn::cli

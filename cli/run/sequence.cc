#include "run/sequence.h"

#include "run/front_end.h"
#include "run/outputs.h"
#include "run/timeline.h"
#include "support/files.h"
#include "support/terminal.h"
#include "support/text.h"

namespace tarn::cli {
namespace {

TensorInfo with_axis_of_steps(TensorInfo tensor, size_t steps) {
  Shape& shape = tensor.shape;
  if (shape.rank == kMaxRank) {
    refuse("'{}' has {} axes, which leaves no room for one of steps", printable(tensor.name),
           kMaxRank);
  }
  std::copy_backward(shape.dims, shape.dims + shape.rank, shape.dims + shape.rank + 1);
  ++shape.rank;
  shape.dims[0] = static_cast<int32_t>(steps);
  tensor.bytes *= steps;
  return tensor;
}

}  // namespace

void run_sequence(const Selection& selection, const Labels& labels, const Settings& settings,
                  const RunOptions& options) {
  const Survey& survey = selection.engine->survey();
  const Sequence sequence = options.front_end_path.empty()
                                ? read_sequence(options.inputs, survey, options.conversion)
                                : compute_features(survey, settings, options);
  const size_t steps = sequence.inputs.size();
  for (const TensorInfo& output : survey.outputs) {
    if (output.bytes * steps > kMaxBytes) {
      refuse("{} steps of {} are more than the limit of 1 GiB", steps, describe(output));
    }
  }
  const Inference inference = selection.engine->run_steps(sequence.inputs);

  std::vector<OutputFile> files;
  for (size_t i = 0; i < selection.results.size(); ++i) {
    const Chosen& chosen = selection.results[i];
    const TensorInfo& tensor = selection.tensor(chosen);
    const Bytes& data = inference.outputs[chosen.output];
    if (!options.outputs.empty()) {
      const std::string& path = options.outputs[i];
      // A table has a row for each step, whatever the output's shape.
      TensorInfo each = tensor;
      if (extension_of(path) == ".csv") each.shape = {tensor.shape.count()};
      files.push_back({path, format_output(path, with_axis_of_steps(each, steps), data, true)});
    }
    if (options.outputs.empty() || labels_suit(labels, tensor)) {
      fmt::print("{}\n", describe_port(chosen.role, chosen.number, tensor));
      print_timeline({tensor, data, sequence, labels}, options.detection);
    }
  }
  flush_output();
  write_files(files);
}

}  // namespace tarn::cli

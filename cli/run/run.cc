// `tarn run`.
#include <algorithm>

#include "formats/npy.h"
#include "inputs/inputs.h"
#include "run/folder.h"
#include "run/outputs.h"
#include "run/samples.h"
#include "run/sequence.h"
#include "support/files.h"
#include "support/terminal.h"
#include "support/text.h"

namespace tarn::cli {
namespace {

void check_folder_usage(const RunOptions& options) {
  if (options.inputs.size() != 1) throw UsageError("a folder must be the only input");
  if (options.dump_folder) throw UsageError("--dump is for one inference, and not for a folder");
  if (options.outputs.size() > 1 ||
      (options.outputs.size() == 1 && extension_of(options.outputs[0]) != ".csv")) {
    throw UsageError("a folder's results go in one table: give -o one .csv file");
  }
}

void run_once(const Selection& selection, const Labels& labels, const Settings& settings,
              const RunOptions& options) {
  const Inference inference = selection.engine->run(
      read_inputs(options.inputs, selection.engine->survey(), options.conversion));

  std::vector<OutputFile> files;
  for (size_t i = 0; i < selection.results.size(); ++i) {
    const Chosen& chosen = selection.results[i];
    const TensorInfo& tensor = selection.tensor(chosen);
    const Bytes& data = inference.outputs[chosen.output];
    if (!options.outputs.empty()) {
      files.push_back({options.outputs[i], format_output(options.outputs[i], tensor, data)});
    }
    if (options.outputs.empty() || labels_suit(labels, tensor)) {
      fmt::print("{}\n", describe_port(chosen.role, chosen.number, tensor));
      print_values(tensor, data, labels, options.top);
    }
  }
  if (options.outputs.empty() && !settings.fast_memory.empty()) {
    fmt::print("moved {} bytes to and from fast memory\n", inference.bytes_moved);
  }
  flush_output();
  if (!options.dump_folder) return write_files(files);

  std::vector<OutputFile> dumps;
  dumps.reserve(selection.dumped.size());
  for (const Chosen& chosen : selection.dumped) {
    dumps.push_back({fmt::format("tensor_{}.npy", chosen.number),
                     format_npy(selection.tensor(chosen), inference.outputs[chosen.output])});
  }
  write_folder(*options.dump_folder, std::move(dumps), files);
  fmt::print(stderr, "wrote {} in {}\n", counted(selection.dumped.size(), "tensor"),
             printable(*options.dump_folder));
}

}  // namespace

void run_command(const Settings& settings, const RunOptions& options) {
  const bool of_folder = std::any_of(options.inputs.begin(), options.inputs.end(), is_folder);
  if (of_folder) check_folder_usage(options);
  if (options.sequence && (of_folder || options.dump_folder)) {
    throw UsageError("a sequence takes files and no folder, and --tensor in place of --dump");
  }
  std::vector<std::string> read = options.inputs;
  read.insert(read.end(), {settings.model_path, options.labels_path, options.front_end_path});
  check_outputs(options.outputs, read);

  const Selection selection = select_tensors(settings, options);
  const Labels labels = read_labels(options.labels_path);
  check_labels(labels, selection.result_tensors());
  if (of_folder) return run_folder(selection, labels, options);
  if (!options.outputs.empty() && options.outputs.size() != selection.results.size()) {
    refuse("expected one -o for each of {}, but got {}",
           counted(selection.results.size(), selection.results[0].role), options.outputs.size());
  }
  (options.sequence ? run_sequence : run_once)(selection, labels, settings, options);
}

}  // namespace tarn::cli

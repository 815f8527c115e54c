#include "run/front_end.h"

#include <fmt/ranges.h>

#include "engine/engine.h"
#include "support/text.h"

namespace tarn::cli {
namespace {

// It runs where the model does, but the options about that model's own memory don't apply.
Settings settings_for_front_end(Settings settings, const std::string& path) {
  settings.model_path = path;
  settings.signature.clear();
  settings.input_shapes.clear();
  settings.arena_bytes.reset();
  settings.firmware_arena_bytes.reset();
  return settings;
}

// Framer and Stacker have such an output, which is false until they have a whole frame.
bool is_valid_flag(const TensorInfo& tensor) {
  return tensor.type == Type::kBool && tensor.shape.count() == 1;
}

// The place of the features among the front end's outputs.
size_t check_fit(const Survey& front_end, const Survey& model, const std::string& path) {
  if (model.inputs.size() != 1) {
    refuse("--front-end needs a model with one input, and this has {}", model.inputs.size());
  }
  const std::vector<TensorInfo>& outputs = front_end.outputs;
  const size_t features = outputs.size() == 2 && is_valid_flag(outputs[0]) ? 1 : 0;
  if (outputs.size() > 2 || (outputs.size() == 2 && !is_valid_flag(outputs[1 - features]))) {
    refuse("{} has {} outputs, but a front end has its features and at most a bool beside them",
           path, outputs.size());
  }
  const int32_t count = outputs[features].shape.count();
  const int32_t wanted = model.inputs[0].shape.count();
  if (count == 0 || wanted == 0 || wanted % count != 0) {
    refuse("{} gives {} at each step, and no number of those fills the model's input, {}", path,
           describe(outputs[features]), describe(model.inputs[0]));
  }
  return features;
}

// Front ends that end in integer arithmetic carry no scale, and give stored elements.
Bytes convert(Bytes features, const TensorInfo& from, const TensorInfo& to, Notes& notes) {
  if (from.type == to.type && !is_rescaled(from)) return features;
  if (from.type != to.type) {
    notes.push_back(fmt::format("{} as {}", name_of(from.type), name_of(to.type)));
  }
  return from_real_values(to, real_values(from, features), notes);
}

}  // namespace

Sequence compute_features(const Survey& model, const Settings& settings,
                          const RunOptions& options) {
  const auto engine = open_engine(settings_for_front_end(settings, options.front_end_path));
  const Survey& survey = engine->survey();
  const size_t place = check_fit(survey, model, options.front_end_path);
  const TensorInfo& frame = survey.outputs[place];
  const TensorInfo& input = model.inputs[0];
  const Sequence sound = read_sequence(options.inputs, survey, options.conversion);
  if (frame.bytes * sound.inputs.size() > kMaxBytes) {
    refuse("the features would be more than the limit of 1 GiB");
  }
  const Inference inference = engine->run_steps(sound.inputs);

  Bytes frames;
  std::vector<size_t> frame_steps;
  for (size_t step = 0; step < sound.inputs.size(); ++step) {
    if (survey.outputs.size() == 2 && inference.outputs[1 - place][step] == 0) continue;
    const auto begin = inference.outputs[place].begin() + step * frame.bytes;
    frames.insert(frames.end(), begin, begin + frame.bytes);
    frame_steps.push_back(step);
  }

  // A streaming model takes each frame once. Any other sees a window that slides over them.
  const size_t length = input.shape.count() / frame.shape.count();
  const Windows windows{0, length,
                        options.feature_hop.value_or(model.sizes.state_bytes != 0 ? length : 1)};
  Notes notes;
  Steps steps;
  try {
    steps = cut(convert(std::move(frames), frame, input, notes), input.bytes / length, windows,
                "frame", notes);
  } catch (const Refusal& refusal) {
    refuse("the features from {}: {}", options.front_end_path, refusal.what());
  }
  fmt::print(stderr, "features: {}\n", fmt::join(notes, ", "));

  Sequence sequence;
  for (size_t step = 0; step < steps.data.size(); ++step) {
    sequence.inputs.push_back({std::move(steps.data[step])});
    if (sound.seconds.empty()) continue;
    sequence.seconds.push_back(sound.seconds[frame_steps[windows.start_of(step) + length - 1]]);
  }
  return sequence;
}

}  // namespace tarn::cli

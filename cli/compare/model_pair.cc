#include "compare/model_pair.h"

#include <algorithm>
#include <numeric>

#include "formats/npy.h"
#include "support/files.h"

namespace tarn::cli {
namespace {

bool has_quantized_tensors(const Survey& survey) {
  const auto is_quantized_operand = [](const OperandReport& operand) {
    return is_quantized(operand.tensor.type) || operand.is_packed;
  };
  return std::any_of(survey.operators.begin(), survey.operators.end(), [&](const auto& op) {
    return std::any_of(op.inputs.begin(), op.inputs.end(), is_quantized_operand);
  });
}

bool holds_elements_of(const TensorInfo& tensor, const std::string& path,
                       const InputOptions& options) {
  if (options.meaning) return options.meaning == Meaning::kStored;
  const std::string extension = extension_of(path);
  try {
    if (extension == ".bin" || extension == ".raw")
      return read_file(path, "").size() == tensor.bytes;
    return extension == ".npy" && !options.pixel_range &&
           parse_npy(span_of(read_file(path, ""))).type == name_of(tensor.type);
  } catch (const Refusal&) {
    return false;  // Reading it as an input gives the cause.
  }
}

Bytes convert(const Bytes& elements, const TensorInfo& from, const TensorInfo& to) {
  // A double doesn't hold every int64.
  if (from.type == to.type && !is_quantized(to.type)) return elements;
  Notes unused;  // The input's own row shows any clipping.
  return from_real_values(to, real_values(from, elements), unused);
}

// The steps' inputs for a model, whose input i is at places[i] among those that were read.
InputSteps inputs_for(const Survey& model, const std::vector<size_t>& places,
                      const InputSteps& steps, const Survey& read_as) {
  InputSteps converted(steps.size());
  for (size_t step = 0; step < steps.size(); ++step) {
    for (size_t i = 0; i < places.size(); ++i) {
      converted[step].push_back(
          convert(steps[step][places[i]], read_as.inputs[places[i]], model.inputs[i]));
    }
  }
  return converted;
}

}  // namespace

void ModelPair::Side::reopen_with(Settings settings, const std::vector<int32_t>& tensors) {
  for (const int32_t tensor : tensors) places[tensor] = make_output(tensor, survey(), settings);
  first_engine = std::exchange(engine, open_engine(settings));
}

std::vector<double> ModelPair::Side::values(const Inference& inference, size_t place) const {
  return real_values(survey().outputs[place], inference.outputs[place]);
}

std::optional<size_t> ModelPair::Side::top_class(const Inference& inference, size_t place,
                                                 size_t step) const {
  const TensorInfo& tensor = survey().outputs[place];
  const auto first = inference.outputs[place].begin() + step * tensor.bytes;
  try {
    return top_classes(tensor, {first, first + tensor.bytes}, 1).at(0).index;
  } catch (const Refusal&) {
    return {};
  }
}

ModelPair::ModelPair(const Settings& float_settings, const Settings& quantized_settings)
    : float_{open_engine(float_settings)},
      quantized_{open_engine(quantized_settings)},
      pairing_(pair_models(float_.survey(), quantized_.survey())) {
  if (has_quantized_tensors(float_.survey()) && !has_quantized_tensors(quantized_.survey())) {
    refuse("'{}' is quantised, and '{}' is not: give the float model first",
           float_settings.model_path, quantized_settings.model_path);
  }
  std::vector<int32_t> float_tensors;
  std::vector<int32_t> quantized_tensors;
  for (const Layer& layer : pairing_.layers) {
    if (!layer.float_index) continue;
    float_tensors.push_back(*layer.float_index);
    quantized_tensors.push_back(layer.index);
  }
  float_.reopen_with(float_settings, float_tensors);
  quantized_.reopen_with(quantized_settings, quantized_tensors);
}

Survey ModelPair::reading(const std::vector<std::string>& paths,
                          const InputOptions& options) const {
  Survey read_as;
  read_as.inputs = read_as.calibrations = float_.survey().inputs;
  for (size_t i = 0; i < pairing_.inputs.size(); ++i) {
    const size_t place = pairing_.inputs[i];
    const TensorInfo& own = quantized_.survey().inputs[i];
    read_as.calibrations[place] = quantized_.survey().calibrations[i];
    if (place < paths.size() && holds_elements_of(own, paths[place], options)) {
      read_as.inputs[place] = own;
    }
  }
  return read_as;
}

Comparison ModelPair::start_comparison() const {
  Comparison comparison;
  for (const Layer& layer : pairing_.layers) comparison.layers.push_back({layer});
  for (size_t i = 0; i < pairing_.outputs.size(); ++i) {
    comparison.outputs.push_back({quantized_.survey().outputs[i]});
  }
  return comparison;
}

void ModelPair::compare(const InputSteps& steps, const Survey& read_as, const std::string& name,
                        std::optional<size_t> truth, Comparison& comparison) {
  std::vector<size_t> in_order(input_count());
  std::iota(in_order.begin(), in_order.end(), 0);
  const Inference expected =
      float_.engine->run_steps(inputs_for(float_.survey(), in_order, steps, read_as));
  const Inference actual = quantized_.engine->run_steps(
      inputs_for(quantized_.survey(), pairing_.inputs, steps, read_as));

  comparison.inferences += steps.size();
  for (ComparedLayer& layer : comparison.layers) {
    if (!layer.float_index) continue;
    layer.difference.add(layer.tensor,
                         float_.values(expected, float_.places.at(*layer.float_index)),
                         quantized_.values(actual, quantized_.places.at(layer.index)));
  }
  for (size_t i = 0; i < comparison.outputs.size(); ++i) {
    ComparedOutput& output = comparison.outputs[i];
    const size_t float_place = pairing_.outputs[i];
    output.difference.add(output.tensor, float_.values(expected, float_place),
                          quantized_.values(actual, i));
    const bool classifies =
        truth || labels_suit(comparison.labels, output.tensor) || has_class_scores(output.tensor);
    for (size_t step = 0; step < steps.size() && classifies && class_count(output.tensor) != 0;
         ++step) {
      const std::optional<size_t> float_class = float_.top_class(expected, float_place, step);
      const std::optional<size_t> quantized_class = quantized_.top_class(actual, i, step);
      if (!float_class || !quantized_class) continue;
      ++output.judged;
      if (float_class != quantized_class) {
        output.disagreements.push_back(
            {steps.size() == 1 ? name : fmt::format("{}, step {}", name, step), *float_class,
             *quantized_class});
      }
      if (!truth || i != comparison.judged_output) continue;
      ++output.with_truth;
      output.float_right += float_class == truth;
      output.quantized_right += quantized_class == truth;
    }
  }
}

}  // namespace tarn::cli

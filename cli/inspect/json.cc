// An inspection as JSON.
#include "support/json.h"

#include "cycles/estimate.h"
#include "inspect/inspection.h"

namespace tarn::cli {
namespace {

Json to_json(const TensorInfo& tensor, int32_t index) {
  Json json{{"tensor", index},
            {"name", tensor.name},
            {"type", name_of(tensor.type)},
            {"shape", dims_of(tensor.shape)}};
  if (is_quantized(tensor.type)) {
    json["scale"] = tensor.quantization.scale;
    json["zero_point"] = tensor.quantization.zero_point;
  }
  return json;
}

Json to_json(const std::vector<TensorInfo>& tensors, const std::vector<int32_t>& indices) {
  Json list = Json::array();
  for (size_t i = 0; i < tensors.size(); ++i) list.push_back(to_json(tensors[i], indices[i]));
  return list;
}

Json to_json(const std::vector<OperandReport>& operands) {
  Json list = Json::array();
  for (const OperandReport& operand : operands) {
    Json json = to_json(operand.tensor, operand.tensor_index);
    // Weights may have a scale for each channel, and the first alone would mislead.
    if (operand.is_constant) json.erase("scale");
    if (operand.is_constant) json.erase("zero_point");
    if (operand.is_packed)
      json["type"] = operand.tensor.type == Type::kFloat32 ? "float16" : "int4";
    json["constant"] = operand.is_constant;
    list.push_back(json);
  }
  return list;
}

Json to_json(const SurveyedOperator& op, const Inspection& inspection) {
  constexpr const char* kSchedules[] = {"layer", "rows", "tiles", "no tile fits"};
  Json json{{"index", op.index},
            {"name", op.name},
            {"subgraph", op.subgraph},
            {"inputs", to_json(op.inputs)},
            {"outputs", to_json(op.outputs)},
            {"multiply_accumulates", op.multiply_accumulates},
            {"method", op.method},
            {"backend", op.backend},
            {"reason", op.reason}};
  for (const int32_t subgraph : op.calls) {
    if (subgraph >= 0) json["calls"].push_back(subgraph);
  }
  if (const std::optional<StoredWindow> window = inspection.window_of(op.index)) {
    json["window"] = {{"size", window->size}, {"stride", window->stride}};
    if (!without_ones(window->dilation).empty()) json["window"]["dilation"] = window->dilation;
  }
  const StepReport* const step = inspection.step_of(op.index);
  json["schedule"] = step == nullptr ? "none" : kSchedules[static_cast<int>(step->schedule)];
  if (step == nullptr) return json;
  json["live_bytes"] = step->live_bytes;
  json["overwrites_input"] = step->overwrites_input;
  json["output_is_fast"] = step->output_is_fast;
  if (step->parts > 1) json["split"] = {{"parts", step->parts}, {"by", step->split_by()}};
  if (step->ring_rows != 0) json["history_rows"] = step->ring_rows;
  if (step->schedule == Schedule::kRows) {
    json["run"] = step->group;
    json["ring_rows"] = step->line_buffer_rows;
  }
  if (step->schedule == Schedule::kTiles) {
    json["tile"] = {{"rows", step->tile[0]},
                    {"columns", step->tile[1]},
                    {"channels", step->tile[2]},
                    {"terms", step->tile[3]}};
    json["bytes_moved"] = step->bytes_moved;
  }
  return json;
}

Json to_json(const TargetCosts& costs, bool compiled) {
  Json json{{"target", costs.target}, {"backend", costs.backend}};
  if (costs.speed_arena_bytes) json["speed_arena_bytes"] = *costs.speed_arena_bytes;
  if (costs.memory_arena_bytes) json["memory_arena_bytes"] = *costs.memory_arena_bytes;
  if (costs.flash) json["flash_bytes"] = costs.flash->total_bytes;
  if (costs.flash && compiled) json["firmware_bytes"] = costs.flash->total_bytes;
  return json;
}

Json to_json(Fit fit) { return fit == Fit::kUnknown ? Json() : Json(fit == Fit::kYes); }

Json to_json(const Choice& choice, const Choices& choices) {
  Json json{{"options", options_of(choice.settings)},
            {"fits", to_json(choices.fit_of(choice))},
            {"given", choice.is_given},
            {"best", &choice == choices.best()},
            {"arena_bytes", choice.ram_bytes}};
  if (choice.flash_bytes) json["flash_bytes"] = *choice.flash_bytes;
  if (!choice.timing) return json;
  const Timing& timing = *choice.timing;
  json[timing.is_in_cycles ? "cycles" : timing.profile.unit] = timing.total;
  if (timing.is_in_cycles && choices.megahertz) {
    json["milliseconds"] = milliseconds_of(timing.total, *choices.megahertz);
  }
  if (timing.stack_bytes) json["stack_bytes"] = *timing.stack_bytes;
  return json;
}

void add_choices(Json& json, const Choices& choices) {
  json["fits"] = to_json(choices.fit_as_given());
  for (const Choice& choice : choices.list) json["choices"].push_back(to_json(choice, choices));
}

}  // namespace

void print_json(const Inspection& inspection) {
  const Survey& survey = inspection.survey;
  Json json{{"target", inspection.settings.target},
            {"backend", survey.backend},
            {"arena_bytes", survey.sizes.arena_bytes},
            {"activation_bytes", survey.sizes.activation_bytes},
            {"state_bytes", survey.sizes.state_bytes},
            {"model_bytes", survey.model_bytes},
            {"multiply_accumulates", inspection.multiply_accumulates},
            {"bytes_moved", inspection.bytes_moved},
            {"peak_operators", inspection.peak_operators},
            {"inputs", to_json(survey.inputs, survey.input_indices)},
            {"outputs", to_json(survey.outputs, survey.output_indices)},
            {"targets", Json::array()},
            {"operators", Json::array()}};
  for (const TargetCosts& costs : inspection.targets) {
    const Json& row = json["targets"].emplace_back(to_json(costs, inspection.settings.compiled));
    if (costs.target == inspection.settings.target && row.contains("firmware_bytes")) {
      json["firmware_bytes"] = Json(row["firmware_bytes"]);
    }
  }
  for (const SurveyedOperator& op : survey.operators) {
    json["operators"].push_back(to_json(op, inspection));
  }
  if (inspection.choices) add_choices(json, *inspection.choices);
  print(json);
}

void print_json(const Choices& choices) {
  Json json{{"target", choices.given.target}};
  add_choices(json, choices);
  print(json);
}

}  // namespace tarn::cli

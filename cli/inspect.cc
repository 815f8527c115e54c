#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "commands.h"
#include "survey.h"
#include "table.h"

namespace tarn::cli {
namespace {

using Json = nlohmann::ordered_json;

// The survey's steps, by operator, with runs numbered from 1.
struct Schedules {
  std::map<int32_t, StepReport> steps;
  std::vector<int32_t> peak_operators;
  uint64_t bytes_moved = 0;

  explicit Schedules(const Survey& survey) {
    std::map<int32_t, int32_t> run_numbers;
    const auto peak = std::max_element(
        survey.steps.begin(), survey.steps.end(),
        [](const StepReport& a, const StepReport& b) { return a.live_bytes < b.live_bytes; });
    for (StepReport step : survey.steps) {
      if (step.run == peak->run && step.operator_index >= 0) {
        peak_operators.push_back(step.operator_index);
      }
      if (step.schedule == Schedule::kRows) {
        step.run = run_numbers.emplace(step.run, run_numbers.size() + 1).first->second;
      }
      bytes_moved += step.bytes_moved;
      steps.emplace(step.operator_index, step);
    }
  }

  const StepReport* find(int32_t operator_index) const {
    const auto found = steps.find(operator_index);
    return found == steps.end() ? nullptr : &found->second;
  }
};

Json to_json(const TensorInfo& tensor) {
  Json json{
      {"name", tensor.name}, {"type", name_of(tensor.type)}, {"shape", dims_of(tensor.shape)}};
  if (is_quantized(tensor.type)) {
    json["scale"] = tensor.quantization.scale;
    json["zero_point"] = tensor.quantization.zero_point;
  }
  return json;
}

Json to_json(const OperatorReport& op, const StepReport* step) {
  constexpr const char* kSchedules[] = {"layer", "rows", "tiles", "no tile fits"};
  Json json{{"index", op.index},   {"name", op.name},       {"output", to_json(op.output)},
            {"method", op.method}, {"backend", op.backend}, {"reason", op.reason}};
  json["schedule"] = step == nullptr ? "none" : kSchedules[static_cast<int>(step->schedule)];
  if (step == nullptr) return json;
  json["live_bytes"] = step->live_bytes;
  json["overwrites_input"] = step->overwrites_input;
  json["output_is_fast"] = step->output_is_fast;
  if (step->schedule == Schedule::kRows) {
    json["run"] = step->run;
    json["ring_rows"] = step->ring_rows;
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

void print_json(const Survey& survey, const Settings& settings) {
  const Schedules schedules(survey);
  Json json{{"target", settings.target},
            {"backend", survey.backend},
            {"arena_bytes", survey.sizes.arena_bytes},
            {"activation_bytes", survey.sizes.activation_bytes},
            {"bytes_moved", schedules.bytes_moved},
            {"peak_operators", schedules.peak_operators},
            {"inputs", Json::array()},
            {"outputs", Json::array()},
            {"operators", Json::array()}};
  for (const TensorInfo& tensor : survey.inputs) json["inputs"].push_back(to_json(tensor));
  for (const TensorInfo& tensor : survey.outputs) json["outputs"].push_back(to_json(tensor));
  for (const OperatorReport& op : survey.operators) {
    json["operators"].push_back(to_json(op, schedules.find(op.index)));
  }
  fmt::print("{}\n", json.dump(2, ' ', true, Json::error_handler_t::replace));
}

void print_tensors(const char* role, const std::vector<TensorInfo>& tensors) {
  for (size_t i = 0; i < tensors.size(); ++i) {
    const TensorInfo& t = tensors[i];
    fmt::print("{} {} '{}': {}", role, i, printable(t.name), describe(t));
    if (is_quantized(t.type)) {
      fmt::print(", scale {:g}, zero point {}", t.quantization.scale, t.quantization.zero_point);
    }
    fmt::print("\n");
  }
}

std::string describe_schedule(const StepReport& step) {
  std::vector<std::string> parts;
  switch (step.schedule) {
    case Schedule::kLayer:
      parts.emplace_back("layer");
      break;
    case Schedule::kRows:
      parts.push_back(fmt::format("run {}", step.run));
      if (step.ring_rows != 0) {
        parts.push_back(fmt::format("ring of {} ({} bytes)", step.ring_rows, step.output_bytes));
      }
      if (step.accumulates) parts.emplace_back("accumulates");
      break;
    case Schedule::kTiles:
      parts.push_back(fmt::format("tiles of {}x{}x{}", step.tile[0], step.tile[1], step.tile[2]));
      if (step.tile[3] > 1) parts.push_back(fmt::format("{} terms at a time", step.tile[3]));
      parts.push_back(fmt::format("{} bytes moved", step.bytes_moved));
      break;
    case Schedule::kNoTileFits:
      parts.emplace_back("runs in place: no tile fits the fast memory");
      break;
  }
  if (step.overwrites_input) parts.emplace_back("overwrites its input");
  if (step.output_is_fast) parts.emplace_back("output in fast memory");
  return fmt::format("{}", fmt::join(parts, ", "));
}

void print_operators(const Survey& survey, const Schedules& schedules) {
  std::vector<std::vector<std::string>> rows{
      {"#", "operator", "output", "kernel", "live", "schedule"}};
  const auto add = [&](int32_t index, const char* name, const TensorInfo& output,
                       std::string kernel) {
    const StepReport* step = schedules.find(index);
    rows.push_back({index < 0 ? "" : std::to_string(index), name, describe(output),
                    std::move(kernel), step != nullptr ? std::to_string(step->live_bytes) : "",
                    step != nullptr ? describe_schedule(*step) : ""});
  };
  if (schedules.find(-1) != nullptr) add(-1, "(fed rows)", survey.inputs[0], "");
  for (const OperatorReport& op : survey.operators) {
    add(op.index, op.name, op.output, describe_kernel(op));
  }
  print_table(rows);
  print_fallbacks(survey);
}

void print_text(const Survey& survey, const Settings& settings) {
  const Schedules schedules(survey);
  const ModelReport& sizes = survey.sizes;
  print_tensors("input", survey.inputs);
  print_tensors("output", survey.outputs);
  fmt::print("\n");
  print_operators(survey, schedules);

  fmt::print("\narena: {} bytes on {} with the {} back end\n", sizes.arena_bytes, settings.target,
             survey.backend);
  const auto line = [](size_t bytes, const char* what) {
    if (bytes != 0) fmt::print("{:>10}  {}\n", bytes, what);
  };
  line(sizes.activation_bytes, "tensors");
  line(sizes.buffer_bytes - sizes.activation_bytes, "scratch, passing tables and gaps");
  line(sizes.table_bytes, "kept tables and repacked weights");
  line(sizes.record_bytes, "operator records");
  line(sizes.arena_bytes - sizes.buffer_bytes - sizes.table_bytes - sizes.record_bytes,
       "room to align and to plan");
  const std::vector<int32_t>& peak = schedules.peak_operators;
  if (peak.size() == 1) fmt::print("the peak is set by operator {}\n", peak[0]);
  if (peak.size() > 1) {
    fmt::print("the peak is set by the run of operators {} to {}\n", peak.front(), peak.back());
  }
  if (!settings.fast_memory.empty()) {
    fmt::print("each inference moves {} bytes to and from fast memory\n", schedules.bytes_moved);
  }
}

}  // namespace

void inspect_command(const Settings& settings) {
  settings.options();  // Wrong usage comes before any refusal.
  const Bytes model = read_model(settings);
  const Survey survey = survey_model(model, settings);
  if (settings.json) {
    print_json(survey, settings);
  } else {
    print_text(survey, settings);
  }
}

}  // namespace tarn::cli

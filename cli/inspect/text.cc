// An inspection in words and tables.
#include <fmt/ranges.h>

#include <algorithm>

#include "bench/profile_table.h"
#include "inspect/inspection.h"
#include "support/terminal.h"
#include "support/text.h"

namespace tarn::cli {
namespace {

// The first few. Constants are left out of inputs, where they would crowd the table.
template <class Describe>
std::string list_operands(const std::vector<OperandReport>& operands, Describe describe_one) {
  constexpr size_t kShown = 2;
  std::vector<std::string> parts;
  for (const OperandReport& operand : operands) {
    if (operand.is_output || !operand.is_constant) parts.push_back(describe_one(operand));
  }
  if (parts.size() > kShown) parts = {parts[0], fmt::format("and {} more", parts.size() - 1)};
  return fmt::format("{}", fmt::join(parts, " "));
}

std::string describe_calls(const OperatorReport& op) {
  std::vector<int32_t> called;
  std::copy_if(op.calls, std::end(op.calls), std::back_inserter(called),
               [](int32_t subgraph) { return subgraph >= 0; });
  return called.empty() ? "" : fmt::format(" (calls {})", fmt::join(called, " and "));
}

std::string number_or_dash(std::optional<size_t> number) {
  return number ? std::to_string(*number) : "-";
}

bool has_flash(const Inspection& inspection) {
  return std::any_of(inspection.targets.begin(), inspection.targets.end(),
                     [](const TargetCosts& costs) { return costs.flash.has_value(); });
}

}  // namespace

std::vector<std::string> describe_ports(const Survey& survey) {
  std::vector<std::string> lines;
  lines.reserve(survey.inputs.size() + survey.outputs.size());
  for (size_t i = 0; i < survey.inputs.size(); ++i)
    lines.push_back(describe_port("input", i, survey.inputs[i]));
  for (size_t i = 0; i < survey.outputs.size(); ++i)
    lines.push_back(describe_port("output", i, survey.outputs[i]));
  return lines;
}

std::string describe_schedule(const StepReport& step) {
  std::vector<std::string> parts;
  switch (step.schedule) {
    case Schedule::kLayer:
      parts.emplace_back("layer");
      break;
    case Schedule::kRows:
      parts.push_back(fmt::format("fused group {}", step.group));
      if (step.line_buffer_rows != 0) {
        parts.push_back(fmt::format("line buffer of {} {} ({} bytes)", step.line_buffer_rows,
                                    step.line_buffer_rows == 1 ? "row" : "rows",
                                    step.output_bytes));
      }
      if (step.accumulates) parts.emplace_back("accumulates");
      break;
    case Schedule::kTiles:
      parts.push_back(fmt::format("tiles of {}x{}x{}", step.tile[0], step.tile[1], step.tile[2]));
      if (step.tile[3] > 1) parts.push_back(fmt::format("reduces {} at a time", step.tile[3]));
      parts.push_back(fmt::format("{} bytes moved", step.bytes_moved));
      break;
    case Schedule::kNoTileFits:
      parts.emplace_back("runs in place: no tile fits the fast memory");
      break;
  }
  if (step.ring_rows != 0) {
    parts.push_back(fmt::format("appends to a ring of {} rows", step.ring_rows));
  }
  if (step.parts > 1) parts.push_back(fmt::format("{} cores by {}", step.parts, step.split_by()));
  if (step.overwrites_input) parts.emplace_back("overwrites its input");
  if (step.output_is_fast) parts.emplace_back("output in fast memory");
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string describe_peak(const Inspection& inspection) {
  const std::vector<int32_t>& peak = inspection.peak_operators;
  if (peak.empty()) return "no operator computes anything";
  if (peak.size() == 1) return fmt::format("the peak is set by operator {}", peak[0]);
  return fmt::format("the peak is set by the fused group of operators {} to {}", peak.front(),
                     peak.back());
}

std::string describe_flash(const Inspection& inspection) {
  const Survey& survey = inspection.survey;
  const std::string data = survey.compilation == nullptr
                               ? fmt::format("{} bytes of model", survey.model_bytes)
                               : fmt::format("{} bytes of program, {} of weights and tables",
                                             survey.compilation->image.program.size(),
                                             survey.compilation->image.constants.size());
  return fmt::format("flash: {}, and the code{}", data,
                     has_flash(inspection) ? " that tarn export gives with these options, at -Os"
                                           : ", which --flash compiles and measures");
}

Table operator_table(const Inspection& inspection) {
  Table table{{{"#", true},
               {"operator"},
               {"window"},
               {"input"},
               {"output"},
               {"tensor", true},
               {"MACs", true},
               {"kernel"},
               {"live", true},
               {"schedule"}}};
  int32_t subgraph = inspection.survey.main_subgraph;
  for (const SurveyedOperator& op : with_fed_rows(inspection.survey, inspection.settings)) {
    if (op.index >= 0 && op.subgraph != subgraph) {
      subgraph = op.subgraph;
      table.rows.emplace_back(table.columns.size())[1] = fmt::format("(subgraph {})", subgraph);
    }
    const StepReport* const step = inspection.step_of(op.index);
    const std::optional<StoredWindow> window = inspection.window_of(op.index);
    table.rows.push_back({
        op.index < 0 ? "" : std::to_string(op.index),
        printable(op.name) + describe_calls(op),
        window ? window->describe() : "",
        list_operands(op.inputs,
                      [](const auto& input) { return describe(dims_of(input.tensor.shape)); }),
        op.outputs.empty()
            ? describe_result(op)
            : list_operands(op.outputs, [](const auto& output) { return describe(output.tensor); }),
        list_operands(op.outputs,
                      [](const auto& output) { return std::to_string(output.tensor_index); }),
        op.multiply_accumulates == 0 ? "" : with_commas(op.multiply_accumulates),
        describe_kernel(op),
        step != nullptr ? std::to_string(step->live_bytes) : "",
        step != nullptr ? describe_schedule(*step) : "",
    });
  }
  return table;
}

Table arena_table(const PlanReport& sizes) {
  Table table{{{"bytes", true}, {"what for"}}};
  const auto add = [&](size_t bytes, const char* what) {
    if (bytes != 0) table.rows.push_back({std::to_string(bytes), what});
  };
  add(sizes.activation_bytes, "tensors");
  add(sizes.buffer_bytes - sizes.activation_bytes, "scratch, temporary tables and gaps");
  add(sizes.state_bytes, "state");
  add(sizes.table_bytes, "kept tables and repacked weights");
  add(sizes.record_bytes, "run-time records");
  add(sizes.arena_bytes - sizes.buffer_bytes - sizes.table_bytes - sizes.record_bytes -
          sizes.state_bytes,
      "room to align and to plan");
  return table;
}

Table target_table(const Inspection& inspection) {
  Table table{{{"target"}, {"back end"}, {"arena for speed", true}, {"arena for memory", true}}};
  if (has_flash(inspection))
    table.columns.insert(table.columns.end(), {{"code", true}, {"flash", true}});
  for (const TargetCosts& costs : inspection.targets) {
    std::vector<std::string> row{costs.target,
                                 costs.backend,
                                 number_or_dash(costs.speed_arena_bytes),
                                 number_or_dash(costs.memory_arena_bytes),
                                 costs.flash ? std::to_string(costs.flash->code_bytes) : "-",
                                 costs.flash ? std::to_string(costs.flash->total_bytes) : "-"};
    row.resize(table.columns.size());
    table.rows.push_back(row);
  }
  return table;
}

void print_text(const Inspection& inspection) {
  const Survey& survey = inspection.survey;
  fmt::print("{}\n\n", fmt::join(describe_ports(survey), "\n"));
  print_table(operator_table(inspection));
  fmt::print("{} multiply-accumulates (MACs) in all\n",
             with_commas(inspection.multiply_accumulates));
  for (const std::string& line : describe_fallbacks(survey))
    fmt::print("{}\n", styled(line, Style::kYellow));

  fmt::print("\narena: {} bytes on {} with the {} back end\n", survey.sizes.arena_bytes,
             inspection.settings.target, survey.backend);
  for (const auto& row : arena_table(survey.sizes).rows) fmt::print("{:>10}  {}\n", row[0], row[1]);
  fmt::print("{}\n", describe_peak(inspection));
  if (!inspection.settings.fast_memory.empty()) {
    fmt::print("each inference moves {} bytes to and from fast memory\n", inspection.bytes_moved);
  }
  fmt::print("\n");
  print_table(target_table(inspection));
  fmt::print("{}\n", describe_flash(inspection));
  if (!inspection.choices) return;
  // The answer comes last, where a terminal leaves it in view.
  fmt::print("\n");
  print_text(*inspection.choices);
}

void print_text(const Choices& choices) {
  print_table(choice_table(choices));
  for (const std::string& line : describe_method(choices)) fmt::print("{}\n", line);
  fmt::print("\n");
  for (const std::string& line : describe_verdict(choices)) {
    fmt::print("{}\n", styled(line, Style::kBold));
  }
}

}  // namespace tarn::cli

// A comparison in words and as JSON.
#include <algorithm>
#include <cmath>

#include "compare/comparison.h"
#include "inputs/values.h"
#include "support/json.h"
#include "support/table.h"
#include "support/terminal.h"
#include "support/text.h"

namespace tarn::cli {
namespace {

constexpr size_t kMaxListed = 10;

std::string percent(double share) {
  return std::isfinite(share) ? fmt::format("{:.2f}%", 100 * share) : "-";
}

std::string share_of(size_t part, size_t all) {
  return fmt::format("{} ({} of {})", percent(1.0 * part / all), part, all);
}

std::string real(double value) { return fmt::format("{:.3g}", value); }

std::string place_of(const Layer& layer) {
  return layer.operator_index < 0
             ? layer.name
             : fmt::format("operator {} ({})", layer.operator_index, layer.name);
}

std::string marks_of(const ComparedLayer& layer) {
  if (!layer.float_index) return "not in the float model";
  if (layer.difference.not_finite() != 0) return "<- NaN or infinite in one model";
  if (layer.grows && layer.saturates) return "<- grows, saturates";
  return layer.grows ? "<- grows" : layer.saturates ? "<- saturates" : "";
}

Table layer_table(const Comparison& comparison) {
  Table table{{{"#", true},
               {"operator"},
               {"output"},
               {"step", true},
               {"signal", true},
               {"error", true},
               {"largest", true},
               {"relative", true},
               {"clipped", true},
               {""}}};
  for (const ComparedLayer& layer : comparison.layers) {
    const Difference& d = layer.difference;
    std::vector<std::string> row{
        layer.operator_index < 0 ? "" : std::to_string(layer.operator_index), layer.name,
        describe(layer.tensor),
        is_quantized(layer.tensor.type) ? real(layer.tensor.quantization.scale) : ""};
    if (layer.float_index) {
      row.insert(row.end(), {real(d.signal()), real(d.error()), real(d.largest_error()),
                             layer.is_noise ? "-" : percent(d.relative_error()),
                             d.clipped_share() == 0 ? "" : percent(d.clipped_share())});
    }
    row.resize(table.columns.size());
    row.back() = marks_of(layer);
    table.rows.push_back(std::move(row));
  }
  return table;
}

std::string describe_growth(const Comparison& comparison) {
  if (const ComparedLayer* const layer = comparison.first_marked(&ComparedLayer::grows)) {
    const Difference& d = layer->difference;
    const bool is_unrelated = d.relative_error() > 0.8 && !layer->saturates;
    return fmt::format("the error first grows at {}, to {} on a signal of {}{}", place_of(*layer),
                       real(d.error()), real(d.signal()),
                       is_unrelated ? "\nthat leaves nothing of the signal: check that both models "
                                      "were converted from the same weights"
                                    : "");
  }
  for (const ComparedLayer& layer : comparison.layers) {
    if (layer.is_noise || layer.difference.relative_error() < kNotableError) continue;
    return fmt::format("the error builds up gradually, and passes {:g}% of the signal at {}",
                       100 * kNotableError, place_of(layer));
  }
  return fmt::format("the error stays under {:g}% of the signal", 100 * kNotableError);
}

std::string describe_saturation(const Comparison& comparison) {
  const ComparedLayer* const layer = comparison.first_marked(&ComparedLayer::saturates);
  if (layer == nullptr) return "no layer saturates";
  const auto [low, high] = real_range(layer->tensor);
  return fmt::format(
      "{} is the first to saturate: it holds {} to {}, and the float model reaches {} to {}\n"
      "calibrate on data like this, prepared in the same way",
      place_of(*layer), real(low), real(high), real(layer->difference.lowest()),
      real(layer->difference.highest()));
}

void print_output(const ComparedOutput& output, size_t index, const Labels& labels) {
  const Difference& d = output.difference;
  fmt::print("\noutput {} '{}': an error of {} on a signal of {}, and {} at most\n", index,
             printable(output.tensor.name), real(d.error()), real(d.signal()),
             real(d.largest_error()));
  if (output.judged == 0) return;
  const auto label = [&](size_t number) {
    return label_of(labels_suit(labels, output.tensor) ? labels : Labels{}, number);
  };
  Table table{{{"differs"}, {"float"}, {"quantised"}}};
  for (const Disagreement& each : output.disagreements) {
    if (table.rows.size() == kMaxListed) break;
    table.rows.push_back({each.sample, label(each.float_class), label(each.quantized_class)});
  }
  if (!table.rows.empty()) print_table(table);
  if (output.disagreements.size() > kMaxListed) {
    fmt::print("and {} more, which --json lists\n", output.disagreements.size() - kMaxListed);
  }
  if (output.with_truth != 0) {
    fmt::print("accuracy: {} in floats, and {} quantised\n",
               share_of(output.float_right, output.with_truth),
               share_of(output.quantized_right, output.with_truth));
  }
  fmt::print("{}\n",
             styled("agreement on the top class: " + share_of(output.agreed(), output.judged),
                    Style::kBold));
}

void add_difference(Json& json, const Difference& d) {
  json.update({{"signal", d.signal()},
               {"error", d.error()},
               {"largest_error", d.largest_error()},
               {"clipped", d.clipped_share()},
               {"not_finite", d.not_finite()}});
}

Json to_json(const ComparedLayer& layer) {
  Json json{{"index", layer.operator_index}, {"name", layer.name}, {"tensor", layer.index}};
  if (!layer.float_index) return json;
  json.update({{"float_tensor", *layer.float_index},
               {"grows", layer.grows},
               {"saturates", layer.saturates}});
  add_difference(json, layer.difference);
  return json;
}

Json to_json(const ComparedOutput& output) {
  Json json{{"name", output.tensor.name}};
  add_difference(json, output.difference);
  if (output.judged == 0) return json;
  json["agreement"] = 1.0 * output.agreed() / output.judged;
  if (output.with_truth != 0) {
    json["float_accuracy"] = 1.0 * output.float_right / output.with_truth;
    json["quantised_accuracy"] = 1.0 * output.quantized_right / output.with_truth;
  }
  json["disagreements"] = Json::array();
  for (const Disagreement& each : output.disagreements) {
    json["disagreements"].push_back(
        {{"input", each.sample}, {"float", each.float_class}, {"quantised", each.quantized_class}});
  }
  return json;
}

}  // namespace

void print_text(const Comparison& comparison) {
  print_table(layer_table(comparison));
  fmt::print("signal and error are root mean squares of real values, over {}\n\n",
             counted(comparison.inferences, "inference"));
  fmt::print("{}\n{}\n", describe_growth(comparison), describe_saturation(comparison));
  for (size_t i = 0; i < comparison.outputs.size(); ++i) {
    print_output(comparison.outputs[i], i, comparison.labels);
  }
}

void print_json(const Comparison& comparison) {
  Json json{{"inferences", comparison.inferences}, {"layers", Json::array()}};
  for (const ComparedLayer& layer : comparison.layers) json["layers"].push_back(to_json(layer));
  for (const ComparedOutput& output : comparison.outputs) {
    json["outputs"].push_back(to_json(output));
  }
  print(json);
}

}  // namespace tarn::cli

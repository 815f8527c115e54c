// Draws the graph from top to bottom. Each operator sits one row below the lowest of its inputs,
// and a tensor that passes a row has a slot of its own there, so no line crosses a box.
#include <algorithm>

#include "inspect/drawings.h"
#include "inspect/html.h"
#include "support/text.h"

namespace tarn::cli {
namespace {

constexpr size_t kMaxSlots = 20'000;
constexpr double kBoxHeight = 42;
constexpr double kRowHeight = 68;
constexpr double kGap = 14;
constexpr double kCharacterWidth = 7.3;
constexpr size_t kMaxCharacters = 32;

// A box, or with no title a point that a line passes.
struct Slot {
  std::string title = {};
  std::string detail = {};
  std::string hint = {};
  const char* style = "";
  double share = 0;  // Of the profile's largest cost.
  std::vector<size_t> sources = {};
  size_t row = 0;
  double x = 0;  // Its middle.

  double width() const {
    if (title.empty()) return 0;
    return 20 + kCharacterWidth * std::max(title.size(), detail.size());
  }
};

std::string shortened(const std::string& text) {
  return text.size() <= kMaxCharacters ? text : text.substr(0, kMaxCharacters - 3) + "...";
}

class Layout {
 public:
  // Below whatever makes its inputs.
  void add(Slot slot, const std::vector<int32_t>& inputs, const std::vector<int32_t>& outputs) {
    for (const int32_t tensor : inputs) {
      if (paths_.count(tensor) != 0)
        slot.row = std::max(slot.row, slots_[paths_[tensor][0]].row + 1);
    }
    for (const int32_t tensor : inputs) {
      if (paths_.count(tensor) != 0 && !is_full())
        slot.sources.push_back(lead_down(paths_[tensor], slot.row - 1));
    }
    for (const int32_t tensor : outputs) paths_[tensor] = {slots_.size()};
    place(std::move(slot));
  }

  bool is_full() const { return slots_.size() > kMaxSlots; }

  std::string draw() {
    const double width = arrange();
    std::string lines;
    std::string boxes;
    for (const Slot& slot : slots_) {
      const double top = slot.row * kRowHeight + 1;
      const double gap = kRowHeight - kBoxHeight;
      for (const size_t source : slot.sources) {
        lines += fmt::format("M{0:.0f} {1}C{0:.0f} {2} {3:.0f} {2} {3:.0f} {4}", slots_[source].x,
                             top - gap, top - gap / 2, slot.x, top);
        lines += slot.title.empty() ? fmt::format("v{}", kBoxHeight) : "m-3-5l3 5l3-5";
      }
      if (slot.title.empty()) continue;
      boxes += fmt::format(
          "<g class='box {0}' transform='translate({1:.0f} {2})'><title>{3}</title>"
          "<rect width='{4:.0f}' height='{5}' rx='6'/><rect class='heat' width='{4:.0f}' "
          "height='{5}' rx='6' opacity='{6:.2f}'/>"
          "<text x='{7:.0f}' y='17'>{8}</text><text class='soft' x='{7:.0f}' "
          "y='33'>{9}</text></g>\n",
          slot.style, slot.x - slot.width() / 2, top, slot.hint, slot.width(), kBoxHeight,
          0.5 * slot.share, slot.width() / 2, escaped(slot.title), escaped(slot.detail));
    }
    return fmt::format(
        "<svg class='graph' role='img' aria-label='The graph' width='{:.0f}' height='{}'>\n<path "
        "d='{}'/>\n{}</svg>",
        width, rows_.size() * kRowHeight, lines, boxes);
  }

 private:
  void place(Slot slot) {
    rows_.resize(std::max(rows_.size(), slot.row + 1));
    rows_[slot.row].push_back(slots_.size());
    slots_.push_back(std::move(slot));
  }

  // The tensor's slot in that row.
  size_t lead_down(std::vector<size_t>& path, size_t row) {
    const size_t first_row = slots_[path[0]].row;
    while (first_row + path.size() <= row) {
      Slot passing;
      passing.sources = {path.back()};
      passing.row = first_row + path.size();
      path.push_back(slots_.size());
      place(std::move(passing));
    }
    return path[row - first_row];
  }

  // Orders each row by where its sources are, and centres it. Gives the width of the widest.
  double arrange() {
    double widest = 0;
    for (std::vector<size_t>& row : rows_) {
      double width = 0;
      for (const size_t index : row) {
        Slot& slot = slots_[index];
        for (const size_t source : slot.sources) slot.x += slots_[source].x / slot.sources.size();
        width += slot.width() + kGap;
      }
      std::stable_sort(row.begin(), row.end(),
                       [&](size_t a, size_t b) { return slots_[a].x < slots_[b].x; });
      double left = -width / 2;
      for (const size_t index : row) {
        slots_[index].x = left + (slots_[index].width() + kGap) / 2;
        left += slots_[index].width() + kGap;
      }
      widest = std::max(widest, width);
    }
    for (Slot& slot : slots_) slot.x += widest / 2;
    return widest;
  }

  std::vector<Slot> slots_;
  std::vector<std::vector<size_t>> rows_;
  std::map<int32_t, std::vector<size_t>>
      paths_;  // A tensor's maker, then its slot in each row below.
};

std::vector<int32_t> indices_of(const std::vector<OperandReport>& operands) {
  std::vector<int32_t> indices;
  indices.reserve(operands.size());
  for (const OperandReport& operand : operands) indices.push_back(operand.tensor_index);
  return indices;
}

Slot port_slot(const char* role, size_t index, const TensorInfo& tensor) {
  return {shortened(fmt::format("{} {}", role, tensor.name)), describe(tensor),
          escaped(describe_port(role, index, tensor)), "port"};
}

std::string hint_for(const SurveyedOperator& op, const Profile& profile) {
  std::string hint = fmt::format("{}\n{} {}", describe_kernel(op),
                                 with_commas(profile.of(op.index)), profile.unit);
  if (*op.reason != '\0') hint += "\nfalls back: " + escaped(op.reason);
  for (const auto* operands : {&op.inputs, &op.outputs}) {
    for (const OperandReport& operand : *operands) {
      hint +=
          fmt::format("\n{} tensor {} '{}': {}", operand.is_output ? "writes" : "reads",
                      operand.tensor_index, escaped(operand.tensor.name), describe(operand.tensor));
    }
  }
  return hint;
}

}  // namespace

std::string draw_graph(const Inspection& inspection, const Profile& profile) {
  const Survey& survey = inspection.survey;
  Layout layout;
  for (size_t i = 0; i < survey.inputs.size(); ++i) {
    layout.add(port_slot("input", i, survey.inputs[i]), {}, {survey.input_indices[i]});
  }
  for (const SurveyedOperator& op : survey.operators) {
    // What only unpacks weights would fill the top row, and send lines down the whole graph.
    const auto is_constant = [](const OperandReport& operand) { return operand.is_constant; };
    const bool reads_state = op.inputs.empty() && !op.outputs.empty();
    if (!op.folded && !reads_state && std::all_of(op.inputs.begin(), op.inputs.end(), is_constant))
      continue;
    const char* const style = inspection.step_of(op.index) == nullptr ? "idle"
                              : *op.reason != '\0'                    ? "fallback"
                                                                      : "";
    const std::optional<StoredWindow> window = inspection.window_of(op.index);
    layout.add(
        {shortened(fmt::format("{} {}", op.index, op.name)) +
             (window ? " " + window->describe() : ""),
         describe_result(op), hint_for(op, profile), style, profile.share_of_largest(op.index)},
        indices_of(op.inputs), indices_of(op.outputs));
  }
  for (size_t i = 0; i < survey.outputs.size(); ++i) {
    layout.add(port_slot("output", i, survey.outputs[i]), {survey.output_indices[i]}, {});
  }
  return layout.is_full() ? "<p>The graph is too large to draw. The table lists its operators.</p>"
                          : layout.draw();
}

}  // namespace tarn::cli

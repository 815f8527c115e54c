// A converter renumbers tensors, renames some, and adds conversions between types. So operators are
// paired by kind and shape, and among those alike, by what they read and then by name.
#include "compare/pairing.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "support/text.h"

namespace tarn::cli {
namespace {

// By name, since two conversions can order them differently; or else in order.
std::vector<size_t> pair_ports(const char* role, const std::vector<TensorInfo>& floats,
                               const std::vector<TensorInfo>& quantized) {
  if (floats.size() != quantized.size()) {
    refuse("these are not the same network: the first has {}, and the second {}",
           counted(floats.size(), role), quantized.size());
  }
  std::map<std::string_view, size_t> named;
  for (size_t i = 0; i < floats.size(); ++i) named[floats[i].name] = i;
  std::set<std::string_view> shared_names;
  for (const TensorInfo& port : quantized) {
    if (named.count(port.name) != 0) shared_names.insert(port.name);
  }
  std::vector<size_t> places;
  for (size_t i = 0; i < quantized.size(); ++i) {
    places.push_back(shared_names.size() == floats.size() ? named[quantized[i].name] : i);
    const TensorInfo& other = floats[places[i]];
    if (dims_of(other.shape) != dims_of(quantized[i].shape)) {
      refuse("these are not the same network: {} {} is {} in the first, and {} in the second", role,
             places[i], describe(other), describe(quantized[i]));
    }
  }
  return places;
}

bool converts(const SurveyedOperator& op) {
  return op.is(Builtin::kQuantize) || op.is(Builtin::kDequantize);
}

std::vector<int32_t> computed_inputs(const SurveyedOperator& op) {
  std::vector<int32_t> indices;
  for (const OperandReport& input : op.inputs) {
    if (!input.is_constant) indices.push_back(input.tensor_index);
  }
  return indices;
}

// Those of the subgraph that runs, without the ones that only prepare constants.
std::vector<const SurveyedOperator*> computing_operators(const Survey& survey) {
  std::vector<const SurveyedOperator*> operators;
  for (const SurveyedOperator& op : survey.operators) {
    const bool prepares_constant = computed_inputs(op).empty() && !op.is(Builtin::kReadVariable);
    if (op.subgraph == survey.main_subgraph && !op.outputs.empty() && !op.folded &&
        !prepares_constant) {
      operators.push_back(&op);
    }
  }
  return operators;
}

size_t common_prefix(std::string_view a, std::string_view b) {
  return std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first - a.begin();
}

class Matcher {
 public:
  explicit Matcher(const Survey& float_model) {
    for (const SurveyedOperator* op : computing_operators(float_model)) {
      if (converts(*op)) {
        unconverted_[op->outputs[0].tensor_index] = unconverted(op->inputs[0].tensor_index);
      } else {
        unpaired_[kind_of(*op)].push_back(op);
      }
    }
  }

  void pair(int32_t index, int32_t float_index) { counterparts_[index] = float_index; }

  std::optional<int32_t> counterpart(int32_t index) const {
    const auto found = counterparts_.find(index);
    return found == counterparts_.end() ? std::nullopt : std::optional(found->second);
  }

  // The operators must come in order.
  void match(const SurveyedOperator& op) {
    if (converts(op)) {
      if (const auto source = counterpart(op.inputs[0].tensor_index)) {
        pair(op.outputs[0].tensor_index, *source);
      }
      return;
    }
    std::vector<const SurveyedOperator*>& alike = unpaired_[kind_of(op)];
    const auto best = std::max_element(alike.begin(), alike.end(), [&](auto* a, auto* b) {
      return likeness(op, *a) < likeness(op, *b);
    });
    if (best == alike.end() || !may_be_same(op, **best)) return;
    for (size_t i = 0; i < op.outputs.size(); ++i) {
      pair(op.outputs[i].tensor_index, (*best)->outputs[i].tensor_index);
    }
    alike.erase(best);
  }

 private:
  using Kind = std::pair<std::string_view, std::vector<std::vector<int64_t>>>;

  static Kind kind_of(const SurveyedOperator& op) {
    Kind kind{op.name, {}};
    for (const OperandReport& output : op.outputs) {
      kind.second.push_back(dims_of(output.tensor.shape));
    }
    return kind;
  }

  int32_t unconverted(int32_t float_index) const {
    const auto found = unconverted_.find(float_index);
    return found == unconverted_.end() ? float_index : found->second;
  }

  struct Wiring {
    int32_t same = 0;
    int32_t different = 0;  // Inputs with no counterpart are neither.
  };

  Wiring wiring(const SurveyedOperator& op, const SurveyedOperator& other) const {
    std::set<int32_t> read;
    for (const int32_t index : computed_inputs(other)) read.insert(unconverted(index));
    Wiring result;
    for (const int32_t index : computed_inputs(op)) {
      if (const auto source = counterpart(index)) {
        ++(read.count(*source) != 0 ? result.same : result.different);
      }
    }
    return result;
  }

  static std::string_view name_of(const SurveyedOperator& op) { return op.outputs[0].tensor.name; }

  std::tuple<int32_t, bool, size_t> likeness(const SurveyedOperator& op,
                                             const SurveyedOperator& other) const {
    const Wiring inputs = wiring(op, other);
    return {inputs.same - inputs.different, name_of(op) == name_of(other),
            common_prefix(name_of(op), name_of(other))};
  }

  // Other inputs can come of a step that only the float model has, but then the name must vouch.
  bool may_be_same(const SurveyedOperator& op, const SurveyedOperator& other) const {
    return wiring(op, other).different == 0 ||
           (!name_of(op).empty() && name_of(op) == name_of(other));
  }

  std::map<Kind, std::vector<const SurveyedOperator*>> unpaired_;
  std::map<int32_t, int32_t> unconverted_;   // In the float model: a conversion's first source.
  std::map<int32_t, int32_t> counterparts_;  // From the quantised model to the float one.
};

}  // namespace

Pairing pair_models(const Survey& float_model, const Survey& quantized) {
  Pairing pairing{pair_ports("input", float_model.inputs, quantized.inputs),
                  pair_ports("output", float_model.outputs, quantized.outputs),
                  {}};
  Matcher matcher(float_model);
  std::map<int32_t, size_t> layer_of;
  const auto add = [&](Layer layer) {
    if (!holds_reals(layer.tensor)) return;
    layer.float_index = matcher.counterpart(layer.index);
    layer_of[layer.index] = pairing.layers.size();
    pairing.layers.push_back(std::move(layer));
  };
  for (size_t i = 0; i < quantized.inputs.size(); ++i) {
    matcher.pair(quantized.input_indices[i], float_model.input_indices[pairing.inputs[i]]);
    add({-1, fmt::format("input {}", i), quantized.inputs[i], quantized.input_indices[i]});
  }
  for (const SurveyedOperator* op : computing_operators(quantized)) {
    matcher.match(*op);
    std::vector<size_t> sources;
    for (const int32_t index : computed_inputs(*op)) {
      if (layer_of.count(index) != 0) sources.push_back(layer_of[index]);
    }
    for (const OperandReport& output : op->outputs) {
      add({op->index, printable(op->name), output.tensor, output.tensor_index, {}, sources});
    }
  }
  return pairing;
}

}  // namespace tarn::cli

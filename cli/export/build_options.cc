#include "export/build_options.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <list>
#include <map>
#include <set>

#include "support/targets.h"
#include "support/templates.h"
#include "support/text.h"
#include "tarn/backends/backend_table.h"
#include "tarn/compiler/operators/operator.h"

namespace tarn::cli {
namespace {

// int8 is Type::kInt8.
std::string enumerator(Type type) {
  std::string name = name_of(type);
  name[0] = static_cast<char>(std::toupper(name[0]));
  return "Type::k" + name;
}

std::string enumerator(Builtin op) {
  static const std::map<Builtin, std::string> names{
#define TARN_OPERATOR(name, ...) {Builtin::name, "Builtin::" #name},
#include "tarn/base/operator_list.h"
#undef TARN_OPERATOR
  };
  return names.at(op);
}

std::string macro_list(const std::set<std::string>& items) {
  return fmt::format("\\\n  {}", fmt::join(items, ", \\\n  "));
}

std::set<std::string> operators_in(const Survey& survey, const Settings& settings) {
  std::set<std::string> names;
  for (const OperatorReport& op : survey.operators) {
    StoredOperator stored;
    stored.code = op.code;
    stored.custom_name = op.name;
    names.insert(enumerator(static_cast<Builtin>(builtin_code(stored))));
  }
  // Variable tensors belong to no operator, and the smallest builds leave signatures out with them.
  if (survey.sizes.state_bytes != 0 || !settings.signature.empty()) {
    names.insert(enumerator(Builtin::kReadVariable));
  }
  if (names.empty()) names.insert(enumerator(Builtin::kReshape));  // The list can't be empty.
  return names;
}

bool has_uint8_layers(const Survey& survey) {
  return std::any_of(
      survey.operators.begin(), survey.operators.end(), [](const SurveyedOperator& op) {
        const Operator* const definition = find_operator(op.code);
        return definition != nullptr && (definition->traits & Operator::kTakesUint8) != 0 &&
               op.output.type == Type::kUint8;
      });
}

std::set<std::string> types_in(const Survey& survey) {
  std::set<std::string> names;
  if (has_uint8_layers(survey)) names.insert(enumerator(Type::kInt8));
  const auto add = [&](const TensorInfo& tensor) { names.insert(enumerator(tensor.type)); };
  std::for_each(survey.inputs.begin(), survey.inputs.end(), add);
  std::for_each(survey.outputs.begin(), survey.outputs.end(), add);
  for (const SurveyedOperator& op : survey.operators) {
    for (const OperandReport& output : op.outputs) add(output.tensor);
    for (const OperandReport& input : op.inputs) {
      // Biases, axes and shapes are read without any micro-kernel of their type.
      const bool is_integer =
          input.tensor.type == Type::kInt32 || input.tensor.type == Type::kInt64;
      if (!input.is_constant || !is_integer || op.folded) add(input.tensor);
    }
  }
  return names;
}

bool has_packed_weights(const Survey& survey) {
  for (const SurveyedOperator& op : survey.operators) {
    // Its input may be float16, and is not reported.
    if (op.is(Builtin::kDensify)) return true;
    for (const OperandReport& input : op.inputs) {
      if (input.is_packed) return true;
    }
  }
  return false;
}

bool needs_streaming(const Variant& variant) {
  if (!variant.survey) return false;
  // Without it, the other plans lay even whole layers out differently.
  if (variant.settings.options().plan != Plan::kSpeed) return true;
  return std::any_of(variant.survey->steps.begin(), variant.survey->steps.end(),
                     [](const StepReport& step) {
                       return step.schedule == Schedule::kRows || step.overwrites_input;
                     });
}

// Plans again, with a portable back end that offers nothing.
bool needs_portable_kernels(const Variant& variant, const Bytes& model) {
  if (!variant.survey) return false;
  for (const OperatorReport& op : variant.survey->operators) {
    if (op.folded) return true;
  }
  Options options = variant.settings.options();
  std::list<Backend> chain;
  for (const Backend** link = &options.backend; *link != nullptr; link = &chain.back().fallback) {
    const Backend& original = **link;
    Backend bare{};
    bare.name = original.name;
    bare.alignment = original.alignment;
    *link = &chain.emplace_back(&original == &portable_backend() ? bare : original);
  }
  try {
    return survey_on_host(model, variant.settings, options).sizes.arena_bytes !=
           variant.survey->sizes.arena_bytes;
  } catch (const Refusal&) {
    return true;
  }
}

}  // namespace

std::vector<Variant> plan_variants(const Bytes& model, const Settings& settings) {
  const std::string portable = name_of(portable_backend());
  std::vector<Variant> variants;
  for (const BuiltInBackend& row : built_in_backends()) {
    if (settings.backend != portable && !row.targets.empty())
      variants.push_back({row.chained_condition, settings.for_target(row.targets.front()), {}});
  }
  variants.push_back({"", settings.for_target("host"), {}});
  variants.back().settings.backend = portable;

  const auto is_targets = [&](const Variant& v) {
    return v.settings.backend_name() == settings.backend_name();
  };
  std::find_if(variants.begin(), variants.end() - 1, is_targets)->is_chosen = true;
  for (Variant& variant : variants) {
    try {
      variant.survey = survey_model(model, variant.settings);
    } catch (const Refusal&) {
      if (variant.is_chosen) throw;
    }
    variant.falls_back = variant.condition.empty() || needs_portable_kernels(variant, model);
  }
  // A target that can do without the portable micro-kernels shouldn't carry them for another's
  // sake.
  const bool drops_portable_kernels = !chosen_variant(variants).falls_back;
  for (Variant& variant : variants) {
    if (drops_portable_kernels && variant.falls_back && !variant.condition.empty())
      variant.survey.reset();
  }
  return variants;
}

const Variant& chosen_variant(const std::vector<Variant>& variants) {
  return *std::find_if(variants.begin(), variants.end(),
                       [](const Variant& v) { return v.is_chosen; });
}

std::string format_build_options(const std::vector<Variant>& variants, const Settings& settings) {
  const Survey& survey = chosen_variant(variants).survey.value();
  const bool devices_fall_back =
      variants.size() == 1 ||
      std::any_of(variants.begin(), variants.end() - 1,
                  [&](const Variant& v) { return v.survey && v.falls_back; });
  const auto flag = [](bool on) { return on ? "1" : "0"; };
  return fill_template(
      "loaded/tarn_config.h.in",
      {{"VERSION", TARN_VERSION},
       {"OPERATORS", macro_list(operators_in(survey, settings))},
       {"TYPES", macro_list(types_in(survey))},
       {"PACKED_WEIGHTS", flag(has_packed_weights(survey))},
       {"UINT8_LAYERS", flag(has_uint8_layers(survey))},
       {"FAST_MEMORY", flag(!settings.fast_memory.empty())},
       {"WORKERS", flag(settings.cores() > 1)},
       {"STREAMING", flag(std::any_of(variants.begin(), variants.end(), needs_streaming))},
       {"GENERAL_KERNELS", devices_fall_back ? "1" : "(__SIZEOF_POINTER__ != 4)"},
       {"MESSAGES", flag(!settings.small_code)},
       {"SMALL_CODE", flag(settings.small_code)}});
}

}  // namespace tarn::cli

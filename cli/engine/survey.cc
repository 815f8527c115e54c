#include "engine/survey.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "support/files.h"
#include "support/text.h"

namespace tarn::cli {
namespace {

template <auto kList, class Item>
void collect(void* survey, const Item& item) {
  (static_cast<Survey*>(survey)->*kList).push_back(item);
}

template <class Report>
void add_to(void* survey, const Report& report) {
  static_cast<Survey*>(survey)->add(report);
}

std::vector<int32_t> to_vector(Vector<int32_t> stored) {
  std::vector<int32_t> indices(stored.size);
  for (int32_t i = 0; i < stored.size; ++i) indices[i] = stored[i];
  return indices;
}

// Empties the survey, and gives the inspector that fills it.
PlanInspector start(Survey& survey, const Options& options) {
  survey = {};
  survey.backend = name_of(*options.backend);
  return {{collect<&Survey::inputs>, collect<&Survey::outputs>, add_to<OperatorReport>, &survey},
          add_to<OperandReport>,
          collect<&Survey::steps>};
}

Survey survey_compiled(const Bytes& model, const Settings& settings, const Options& options) {
  Survey survey;
  aot::Request request{
      model.data(),      model.size(),        options,
      settings.budget(), settings.small_code, [&] { return start(survey, options); }};
  request.flash_budget = settings.flash_budget;
  const auto compilation = std::make_shared<aot::Compilation>(aot::compile(request));
  require(compilation->status(), settings);
  survey.sizes = compilation->report;
  survey.compilation = compilation;
  return survey;
}

bool calls_subgraphs(const Model& model) {
  for (int32_t index = 0; index < model.operator_count(); ++index) {
    StoredOperator op;
    model.peek_operator(index, &op);
    for (const Builtin caller : {Builtin::kIf, Builtin::kWhile, Builtin::kCallOnce}) {
      if (op.code == static_cast<int32_t>(caller)) return true;
    }
  }
  return false;
}

void mention_other_subgraphs(Model& model, const std::string& path) {
  if (model.signature_count() > 1) {
    std::vector<std::string> names(model.signature_count());
    for (size_t i = 0; i < names.size(); ++i) {
      names[i] = printable(model.signature_name(static_cast<int32_t>(i)));
    }
    fmt::print(stderr,
               "note: as in TFLM, the first subgraph of {} is run: --signature chooses from '{}'\n",
               path, fmt::join(names, "', '"));
  } else if (model.subgraph_count() > 1 && !calls_subgraphs(model)) {
    fmt::print(stderr, "note: {} has {} subgraphs, and as in TFLM only the first is run\n", path,
               model.subgraph_count());
  }
}

TensorInfo find_calibration(const Survey& survey, size_t input) {
  for (const SurveyedOperator& op : survey.operators) {
    if (op.is(Builtin::kQuantize) && survey.inputs[input].type == Type::kFloat32 &&
        op.inputs.at(0).tensor_index == survey.input_indices[input]) {
      return op.output;
    }
  }
  return survey.inputs[input];
}

// Such as "0, 3 to 7 and 9". The first few stand for a long list.
std::string describe_indices(const std::vector<int32_t>& indices) {
  constexpr size_t kMaxParts = 6;
  std::vector<std::string> parts;
  size_t first = 0;
  while (first < indices.size() && parts.size() < kMaxParts) {
    size_t end = first + 1;
    while (end < indices.size() && indices[end] == indices[end - 1] + 1) ++end;
    if (end - first < 3) end = first + 1;
    parts.push_back(end == first + 1 ? std::to_string(indices[first])
                                     : fmt::format("{} to {}", indices[first], indices[end - 1]));
    first = end;
  }
  if (first < indices.size()) parts.push_back(fmt::format("{} more", indices.size() - first));
  if (parts.size() == 1) return parts[0];
  return fmt::format("{} and {}", fmt::join(parts.begin(), parts.end() - 1, ", "), parts.back());
}

}  // namespace

void Survey::add(const OperandReport& operand) {
  (operand.is_output ? next_.outputs : next_.inputs).push_back(operand);
}

void Survey::add(const OperatorReport& op) {
  static_cast<OperatorReport&>(next_) = op;
  // A subgraph is reported at each call, and before the operator that calls it.
  const auto place =
      std::partition_point(operators.begin(), operators.end(),
                           [&](const auto& other) { return other.index < op.index; });
  if (place == operators.end() || place->index != op.index) operators.insert(place, next_);
  next_ = {};
}

std::string describe_port(std::string_view role, size_t index, const TensorInfo& tensor) {
  std::string text =
      fmt::format("{} {} '{}': {}", role, index, printable(tensor.name), describe(tensor));
  if (!is_quantized(tensor.type)) return text;
  return fmt::format("{}, scale {:g}, zero point {}", text, tensor.quantization.scale,
                     tensor.quantization.zero_point);
}

RefusedModel::RefusedModel(const std::string& path, std::vector<std::string> causes)
    : Refusal(causes.size() <= 1 ? fmt::format("{}: {}", path, fmt::join(causes, ""))
                                 : fmt::format("{} has {} problems:\n  {}", path, causes.size(),
                                               fmt::join(causes, "\n  "))),
      problems(std::move(causes)) {}

int32_t select_main_subgraph(Model& model, const Settings& settings) {
  char unused[4];
  Text why(unused, sizeof unused);
  int32_t subgraph = 0;
  const bool is_named =
      !settings.signature.empty() &&
      model.select_signature(settings.signature.c_str(), &subgraph, why) == Code::kOk;
  return is_named ? subgraph : 0;
}

Bytes read_model(const Settings& settings) {
  Bytes bytes = read_file(settings.model_path, "a .tflite model");
  // A command may read its model several times.
  static std::set<std::string> seen;
  Model model;
  if (seen.insert(settings.model_path).second && settings.signature.empty() &&
      model.open(bytes.data(), bytes.size()).ok()) {
    mention_other_subgraphs(model, settings.model_path);
  }
  return bytes;
}

std::string describe_result(const SurveyedOperator& op) {
  return op.outputs.empty() && op.index >= 0 ? "" : describe(op.output);
}

std::string describe_kernel(const OperatorReport& op) {
  return *op.backend == '\0' ? op.method : fmt::format("{}: {}", op.backend, op.method);
}

std::vector<std::string> describe_fallbacks(const Survey& survey) {
  struct Group {
    std::string_view reason;
    std::vector<int32_t> indices = {};
    std::vector<std::string> names = {};
  };
  std::vector<Group> groups;
  for (const OperatorReport& op : survey.operators) {
    if (*op.reason == '\0') continue;
    auto group = std::find_if(groups.begin(), groups.end(),
                              [&](const Group& other) { return other.reason == op.reason; });
    if (group == groups.end()) group = groups.insert(group, {op.reason});
    group->indices.push_back(op.index);
    const std::string name = printable(op.name);
    if (std::count(group->names.begin(), group->names.end(), name) == 0)
      group->names.push_back(name);
  }
  std::vector<std::string> lines;
  for (const auto& [reason, indices, names] : groups) {
    const bool is_one = indices.size() == 1;
    lines.push_back(fmt::format("{} {} ({}) {} back: {}", is_one ? "operator" : "operators",
                                describe_indices(indices), fmt::join(names, ", "),
                                is_one ? "falls" : "fall", reason));
  }
  return lines;
}

void require(Status status, const Settings& settings) {
  if (status.ok()) return;
  // The names in it are the file's.
  std::vector<std::string> lines;
  for (const std::string_view line : split_lines(status.message()))
    lines.push_back(printable(line));
  throw RefusedModel(settings.model_path, std::move(lines));
}

Survey survey_model(const Bytes& model, const Settings& settings) {
  const Options options = settings.options();
  Survey survey = options.backend == nullptr ? survey_on_board(model, settings)
                                             : survey_on_host(model, settings, options);
  Model file;
  require(file.open(model.data(), model.size()), settings);
  survey.main_subgraph = select_main_subgraph(file, settings);
  survey.model_bytes = model.size();
  survey.input_indices = to_vector(file.inputs());
  survey.output_indices = to_vector(file.outputs());
  for (size_t i = 0; i < survey.inputs.size(); ++i)
    survey.calibrations.push_back(find_calibration(survey, i));
  for (const int32_t index : settings.extra_outputs) survey.output_indices.push_back(index);
  return survey;
}

Survey survey_on_host(const Bytes& model, const Settings& settings, const Options& options) {
  if (settings.compiled) return survey_compiled(model, settings, options);
  // The slack is for a long list of problems.
  constexpr size_t kSlack = 1 << 18;
  for (Bytes workspace(kSlack);;) {
    Survey survey;
    const PlanInspector inspector = start(survey, options);
    const Status status =
        inspect_plan(model.data(), model.size(), {workspace.data(), workspace.size()},
                     settings.budget(), options, &survey.sizes, inspector);
    if (survey.sizes.workspace_bytes <= workspace.size()) {
      require(status, settings);
      return survey;
    }
    workspace.resize(survey.sizes.workspace_bytes + kSlack);
  }
}

}  // namespace tarn::cli

#include "survey.h"

#include <algorithm>

#include "files.h"

namespace tarn::cli {
namespace {

template <auto kList, class Item>
void collect(void* survey, const Item& item) {
  (static_cast<Survey*>(survey)->*kList).push_back(item);
}

}  // namespace

Bytes read_model(const Settings& settings) {
  return read_file(settings.model_path, "a .tflite model");
}

std::string describe_kernel(const OperatorReport& op) {
  return *op.backend == '\0' ? op.method : fmt::format("{}: {}", op.backend, op.method);
}

void print_fallbacks(const Survey& survey) {
  for (const OperatorReport& op : survey.operators) {
    if (*op.reason != '\0') fmt::print("operator {} falls back: {}\n", op.index, op.reason);
  }
}

void require(Status status, const Settings& settings) {
  if (status.ok()) return;
  std::string message = status.message();
  if (message.find('\n') == std::string::npos) refuse("{}: {}", settings.model_path, message);
  const auto count = std::count(message.begin(), message.end(), '\n') + 1;
  for (size_t at = 0; (at = message.find('\n', at)) != std::string::npos;)
    message.insert(++at, "  ");
  refuse("{} has {} problems:\n  {}", settings.model_path, count, message);
}

Survey survey_model(const Bytes& model, const Settings& settings) {
  const Options options = settings.options();
  if (options.backend == nullptr) return survey_on_board(model, settings);

  // The slack is for a long list of problems.
  constexpr size_t kSlack = 1 << 18;
  for (Bytes workspace(kSlack);;) {
    Survey survey;
    survey.backend = name_of(*options.backend);
    const Inspector inspector{collect<&Survey::inputs>, collect<&Survey::outputs>,
                              collect<&Survey::operators>, collect<&Survey::steps>, &survey};
    const Status status = inspect(model.data(), model.size(), {workspace.data(), workspace.size()},
                                  settings.budget(), options, &survey.sizes, inspector);
    if (survey.sizes.workspace_bytes <= workspace.size()) {
      require(status, settings);
      return survey;
    }
    workspace.resize(survey.sizes.workspace_bytes + kSlack);
  }
}

}  // namespace tarn::cli

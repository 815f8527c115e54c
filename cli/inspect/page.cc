// An inspection as one HTML page, which has no script and fetches nothing.
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "bench/profile_table.h"
#include "inspect/drawings.h"
#include "inspect/flash.h"
#include "inspect/html.h"
#include "support/templates.h"
#include "support/text.h"

namespace tarn::cli {
namespace {

std::string frame_page(const Settings& settings, const std::string& body) {
  return fill_template(
      "page/frame.html",
      {{"MODEL", escaped(std::filesystem::path(settings.model_path).filename().string())},
       {"VERSION", TARN_VERSION},
       {"TARGET", settings.target},
       {"BODY", body}});
}

const char* style_of(Fit fit) { return fit == Fit::kYes ? "good" : fit == Fit::kNo ? "bad" : ""; }

Fields answer_fields(const std::optional<Choices>& choices) {
  if (!choices) {
    return {{"FIT", ""},
            {"ANSWER", "It loads."},
            {"ADVICE", format_paragraphs({"to see whether it fits your chip, and with which "
                                          "options, give --target, --arena and --flash-budget"})},
            {"CHOICES", ""}};
  }
  std::vector<std::string> lines = describe_verdict(*choices);
  const bool has_limits = choices->given.has_limits();
  if (!has_limits) lines.insert(lines.begin(), "it loads");
  const Choice* const best = choices->best();
  std::vector<RowStyle> styles;
  for (const Choice& choice : choices->list) {
    styles.push_back({has_limits ? style_of(choices->fit_of(choice)) : ""});
  }
  return {{"FIT", has_limits ? style_of(best == nullptr ? Fit::kNo : choices->fit_of(*best)) : ""},
          {"ANSWER", sentence(lines[0])},
          {"ADVICE", format_paragraphs({lines.begin() + 1, lines.end()})},
          {"CHOICES", format_table(choice_table(*choices), styles) +
                          format_paragraphs(describe_method(*choices))}};
}

std::string format_profile(const Inspection& inspection, const Profile& profile) {
  const std::vector<SurveyedOperator> operators =
      with_fed_rows(inspection.survey, inspection.settings);
  std::vector<RowStyle> bars;
  bars.reserve(operators.size());
  for (const OperatorReport& op : operators)
    bars.push_back({"", profile.share_of_largest(op.index)});
  return format_table(profile_table(operators, profile), bars);
}

Timing arithmetic_of(const Inspection& inspection) {
  const Survey& survey = inspection.survey;
  Profile profile{"multiply-accumulates", std::vector<uint64_t>(profile_entries(survey))};
  for (const OperatorReport& op : survey.operators) {
    profile.costs[op.index + 1] = op.multiply_accumulates;
  }
  return {inspection.multiply_accumulates, profile};
}

std::string describe_timing(const Settings& settings, const Timing& timing) {
  if (settings.on_host()) {
    return "Each operator's median time on the machine that wrote this page, with random input.";
  }
  return fmt::format("On an emulated {}, with random input. {}", settings.target,
                     timing.is_in_cycles ? "Cycles are an estimate, for memory with no wait states."
                                         : "Instructions are not cycles.");
}

std::string describe_options(const Settings& settings) {
  std::string text = settings.plan == Plan::kMemory ? "the plan for memory" : "the plan for speed";
  if (settings.arena_bytes && !settings.plan) {
    text = fmt::format("the fastest plan within {} bytes", with_commas(*settings.arena_bytes));
  }
  text += settings.compiled ? ", compiled ahead of time" : ", loaded on the device";
  if (settings.row_fed) text += ", fed by rows";
  if (settings.small_code) text += ", in small code";
  if (settings.cores() > 1) text += fmt::format(", on {} cores", settings.cores());
  for (const size_t bytes : settings.fast_memory) {
    text += fmt::format(", a fast bank of {} bytes", with_commas(bytes));
  }
  return text;
}

// With the code, if the choices or --flash measured it.
std::optional<size_t> whole_flash(const Inspection& inspection) {
  const Choice* const choice = inspection.choices ? inspection.choices->to_deploy() : nullptr;
  if (choice != nullptr && choice->flash_bytes) return choice->flash_bytes;
  for (const TargetCosts& costs : inspection.targets) {
    if (costs.target == inspection.settings.target && costs.flash) return costs.flash->total_bytes;
  }
  return {};
}

// The library's messages start with "operator N" where they are about one.
std::set<size_t> operators_named_in(const std::vector<std::string>& problems) {
  constexpr std::string_view kStart = "operator ";
  std::set<size_t> indices;
  for (const std::string_view problem : problems) {
    if (!starts_with(problem, kStart)) continue;
    const std::string_view rest = problem.substr(kStart.size());
    if (const auto index = parse_index(rest.substr(0, rest.find_first_of(" :")))) {
      indices.insert(*index);
    }
  }
  return indices;
}

}  // namespace

std::string format_page(const Inspection& inspection, const std::optional<Timing>& timing,
                        const std::string& why_not, std::optional<double> megahertz) {
  const Survey& survey = inspection.survey;
  const Settings& settings = inspection.settings;
  const Timing shown = timing ? *timing : arithmetic_of(inspection);
  const bool has_milliseconds = shown.is_in_cycles && megahertz;
  const std::optional<size_t> flash_bytes = whole_flash(inspection);
  Fields fields{
      {"BACKEND", escaped(survey.backend)},
      {"OPTIONS", describe_options(settings)},
      {"TIME", has_milliseconds ? fmt::format("{:.2f} ms", milliseconds_of(shown.total, *megahertz))
                                : with_commas(shown.total)},
      {"TIME_UNIT",
       has_milliseconds ? fmt::format("estimated, at {} MHz", *megahertz) : shown.profile.unit},
      {"ARENA_BYTES", with_commas(survey.sizes.arena_bytes)},
      {"FLASH_BYTES", with_commas(flash_bytes.value_or(data_bytes(survey)))},
      {"CODE", flash_bytes ? "with" : "before"},
      {"OPERATOR_COUNT", counted(survey.operators.size(), "operator")},
      {"MACS", with_commas(inspection.multiply_accumulates)},
      {"PORTS", format_list(describe_ports(survey))},
      {"GRAPH", draw_graph(inspection, shown.profile)},
      {"ARENA", draw_arena(inspection)},
      {"PEAK", sentence(describe_peak(inspection))},
      {"ARENA_PARTS", format_table(arena_table(survey.sizes))},
      {"COST", describe_time(shown, megahertz)},
      {"PROFILE_METHOD",
       escaped(timing ? describe_timing(settings, *timing)
                      : "Nothing was measured, so these are counts of arithmetic. The reason: " +
                            why_not)},
      {"PROFILE", format_profile(inspection, shown.profile)},
      {"FALLBACKS", format_list(describe_fallbacks(survey))},
      {"OPERATORS", format_table(operator_table(inspection))},
      {"TARGETS", format_table(target_table(inspection))},
      {"FLASH", sentence(describe_flash(inspection))}};
  fields.merge(answer_fields(inspection.choices));
  return frame_page(settings, fill_template("page/report.html", fields));
}

std::string format_refusal_page(const Bytes& model, const Settings& settings,
                                const RefusedModel& refusal) {
  const std::set<size_t> refused = operators_named_in(refusal.problems);
  Table table{{{"#", true}, {"operator"}, {"window"}, {"first input"}, {"first output"}, {""}}};
  std::vector<RowStyle> styles;
  for (const ListedOperator& op : list_stored_operators(model, settings)) {
    const bool is_refused = refused.count(table.rows.size()) != 0;
    styles.push_back({is_refused ? "bad" : ""});
    table.rows.push_back({std::to_string(table.rows.size()), op.name,
                          op.window ? op.window->describe() : "", op.input, op.output,
                          is_refused ? "refused" : ""});
  }
  return frame_page(
      settings, fill_template("page/refusal.html",
                              {{"COUNT", counted(refusal.problems.size(), "problem")},
                               {"PROBLEMS", format_list(refusal.problems)},
                               {"OPERATORS", table.rows.empty() ? "<p>None could be read.</p>"
                                                                : format_table(table, styles)}}));
}

}  // namespace tarn::cli

// An inspection as one HTML page, which has no script and fetches nothing.
#include <algorithm>
#include <filesystem>

#include "bench/profile_table.h"
#include "inspect/drawings.h"
#include "support/templates.h"
#include "support/text.h"

namespace tarn::cli {
namespace {

// `bars` gives each row a bar, from 0 to 1.
std::string format_table(const Table& table, const std::vector<double>& bars = {}) {
  const auto cell = [&](const char* tag, size_t column, const std::string& text) {
    return fmt::format("<{0}{1}>{2}</{0}>", tag,
                       table.columns[column].numeric ? " class='number'" : "", escaped(text));
  };
  std::string html = "<div class='scroll'><table>\n<tr>";
  for (size_t i = 0; i < table.columns.size(); ++i) html += cell("th", i, table.columns[i].title);
  html += bars.empty() ? "</tr>\n" : "<th></th></tr>\n";
  for (size_t row = 0; row < table.rows.size(); ++row) {
    html += "<tr>";
    for (size_t i = 0; i < table.columns.size(); ++i) html += cell("td", i, table.rows[row][i]);
    if (!bars.empty())
      html +=
          fmt::format("<td class='bar'><div style='width:{:.1f}%'></div></td>", 100 * bars[row]);
    html += "</tr>\n";
  }
  return html + "</table></div>";
}

std::string format_list(const std::vector<std::string>& lines) {
  std::string html;
  for (const std::string& line : lines) html += fmt::format("<li>{}</li>\n", escaped(line));
  return lines.empty() ? "" : "<ul>\n" + html + "</ul>";
}

std::string format_profile(const Inspection& inspection, const Profile& profile) {
  const std::vector<SurveyedOperator> operators =
      with_fed_rows(inspection.survey, inspection.settings);
  const double largest =
      std::max<uint64_t>(*std::max_element(profile.costs.begin(), profile.costs.end()), 1);
  std::vector<double> bars;
  bars.reserve(operators.size());
  for (const OperatorReport& op : operators) bars.push_back(profile.of(op.index) / largest);
  return format_table(profile_table(operators, profile), bars);
}

Profile arithmetic_of(const Survey& survey) {
  Profile profile{"multiply-accumulates", std::vector<uint64_t>(profile_entries(survey))};
  for (const OperatorReport& op : survey.operators)
    profile.costs[op.index + 1] = op.multiply_accumulates;
  return profile;
}

std::string describe_options(const Settings& settings) {
  std::string text = settings.plan == Plan::kMemory ? "the plan for memory" : "the plan for speed";
  if (settings.arena_bytes && !settings.plan)
    text = fmt::format("the fastest plan within {} bytes", with_commas(*settings.arena_bytes));
  if (settings.row_fed) text += ", fed by rows";
  for (const size_t bytes : settings.fast_memory)
    text += fmt::format(", a fast bank of {} bytes", with_commas(bytes));
  return text;
}

std::string sentence(std::string text) {
  text[0] = static_cast<char>(std::toupper(text[0]));
  return escaped(text) + ".";
}

}  // namespace

std::string escaped(std::string_view text) {
  std::string result;
  for (const char c : printable(text)) {
    const bool is_markup = std::string_view("<>&\"'").find(c) != std::string_view::npos;
    result += is_markup ? fmt::format("&#{};", int{c}) : std::string(1, c);
  }
  return result;
}

std::string format_page(const Inspection& inspection, const std::optional<Profile>& profile,
                        const std::string& why_not) {
  const Survey& survey = inspection.survey;
  const Settings& settings = inspection.settings;
  const Profile shown = profile ? *profile : arithmetic_of(survey);
  uint64_t total = 0;
  for (const uint64_t cost : shown.costs) total += cost;
  std::string method =
      "Nothing was measured, so these are counts of arithmetic. The reason: " + why_not;
  if (profile) {
    method =
        settings.on_host()
            ? "Each operator's median time on the machine that wrote this page, with random input."
            : fmt::format("Instructions on an emulated {}, with random input. They are not cycles.",
                          settings.target);
  }
  return fill_template(
      "page.html",
      {{"MODEL", escaped(std::filesystem::path(settings.model_path).filename().string())},
       {"VERSION", TARN_VERSION},
       {"TARGET", settings.target},
       {"BACKEND", escaped(survey.backend)},
       {"OPTIONS", describe_options(settings)},
       {"ARENA_BYTES", with_commas(survey.sizes.arena_bytes)},
       {"MODEL_BYTES", with_commas(survey.model_bytes)},
       {"OPERATOR_COUNT", with_commas(survey.operators.size())},
       {"MACS", with_commas(inspection.multiply_accumulates)},
       {"PORTS", format_list(describe_ports(survey))},
       {"GRAPH", draw_graph(inspection, shown)},
       {"ARENA", draw_arena(inspection)},
       {"PEAK", sentence(describe_peak(inspection))},
       {"ARENA_PARTS", format_table(arena_table(survey.sizes))},
       {"COST", with_commas(total)},
       {"UNIT", shown.unit},
       {"PROFILE_METHOD", escaped(method)},
       {"PROFILE", format_profile(inspection, shown)},
       {"FALLBACKS", format_list(describe_fallbacks(survey))},
       {"OPERATORS", format_table(operator_table(inspection))},
       {"TARGETS", format_table(target_table(inspection))},
       {"FLASH", sentence(describe_flash(inspection))}});
}

}  // namespace tarn::cli

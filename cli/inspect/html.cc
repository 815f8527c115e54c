#include "inspect/html.h"

#include "support/text.h"

namespace tarn::cli {

std::string escaped(std::string_view text) {
  std::string result;
  for (const char c : printable(text)) {
    const bool is_markup = std::string_view("<>&\"'").find(c) != std::string_view::npos;
    result += is_markup ? fmt::format("&#{};", int{c}) : std::string(1, c);
  }
  return result;
}

std::string sentence(std::string text) {
  text[0] = static_cast<char>(std::toupper(text[0]));
  return escaped(text) + ".";
}

std::string format_paragraphs(const std::vector<std::string>& sentences) {
  std::string html;
  for (const std::string& text : sentences) html += fmt::format("<p>{}</p>\n", sentence(text));
  return html;
}

std::string format_list(const std::vector<std::string>& lines) {
  std::string html;
  for (const std::string& line : lines) html += fmt::format("<li>{}</li>\n", escaped(line));
  return lines.empty() ? "" : "<ul>\n" + html + "</ul>";
}

std::string format_table(const Table& table, const std::vector<RowStyle>& styles) {
  static constexpr RowStyle kPlain;
  const auto cell = [&](const char* tag, size_t column, const std::string& text) {
    return fmt::format("<{0}{1}>{2}</{0}>", tag,
                       table.columns[column].numeric ? " class='number'" : "", escaped(text));
  };
  std::string html = "<div class='scroll'><table>\n<tr>";
  for (size_t i = 0; i < table.columns.size(); ++i) html += cell("th", i, table.columns[i].title);
  html += !styles.empty() && styles[0].bar ? "<th></th></tr>\n" : "</tr>\n";
  for (size_t row = 0; row < table.rows.size(); ++row) {
    const RowStyle& style = styles.empty() ? kPlain : styles[row];
    html += *style.name == '\0' ? "<tr>" : fmt::format("<tr class='{}'>", style.name);
    for (size_t i = 0; i < table.columns.size(); ++i) html += cell("td", i, table.rows[row][i]);
    if (style.bar) {
      html +=
          fmt::format("<td class='bar'><div style='width:{:.1f}%'></div></td>", 100 * *style.bar);
    }
    html += "</tr>\n";
  }
  return html + "</table></div>";
}

}  // namespace tarn::cli

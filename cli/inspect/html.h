// Pieces of HTML. Whatever they are given stays text.
#pragma once

#include "support/table.h"

namespace tarn::cli {

// For HTML and SVG, between tags or in an attribute.
std::string escaped(std::string_view text);

// With a capital and a full stop.
std::string sentence(std::string text);

std::string format_paragraphs(const std::vector<std::string>& sentences);
std::string format_list(const std::vector<std::string>& lines);

struct RowStyle {
  const char* name = "";           // A class of the page's.
  std::optional<double> bar = {};  // From 0 to 1. All the rows have one, or none.
};

std::string format_table(const Table& table, const std::vector<RowStyle>& styles = {});

}  // namespace tarn::cli

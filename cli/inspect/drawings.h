// The page's pictures, as SVG.
#pragma once

#include "inspect/inspection.h"

namespace tarn::cli {

// Any text, so that it stays text in HTML and SVG, between tags or in an attribute.
std::string escaped(std::string_view text);

std::string draw_graph(const Inspection& inspection, const Profile& profile);
std::string draw_arena(const Inspection& inspection);

}  // namespace tarn::cli

// The page's pictures, as SVG.
#pragma once

#include "inspect/inspection.h"

namespace tarn::cli {

std::string draw_graph(const Inspection& inspection, const Profile& profile);
std::string draw_arena(const Inspection& inspection);

}  // namespace tarn::cli

#pragma once

#include "engine/engine.h"
#include "support/table.h"

namespace tarn::cli {

// The operators, after a stand-in of index -1 if there are rows to feed.
std::vector<SurveyedOperator> with_fed_rows(const Survey& survey, const Settings& settings);

Table profile_table(const std::vector<SurveyedOperator>& operators, const Profile& profile);

}  // namespace tarn::cli

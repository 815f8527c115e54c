// What to tell someone whose model has an operator that this build lacks.
#pragma once

#include "tarn/compiler/tflite/model.h"

namespace tarn {

// `is_from_list`: the program names its operators.
const char* advice_for(const StoredOperator& op, bool is_from_list);

}  // namespace tarn

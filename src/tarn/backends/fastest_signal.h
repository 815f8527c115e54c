// For callers that transform signals without a model, and should link no other family.
#pragma once

#include "tarn/backends/backend_table.h"

namespace tarn {

// What fastest_backend() would choose. Null if this build has none.
const SignalLoops* fastest_signal_loops(const SignalKind& kind);

}  // namespace tarn

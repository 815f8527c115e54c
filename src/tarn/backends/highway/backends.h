// The host's back ends: one for each vector instruction set that Highway compiled.
#pragma once

#include "tarn/backends/backend_table.h"

namespace tarn::highway {

// The portable back end if the processor has none of them.
const Backend& widest_backend();

// Those that the processor supports, widest first. Null past the last.
const Backend* backend_at(size_t index);

}  // namespace tarn::highway

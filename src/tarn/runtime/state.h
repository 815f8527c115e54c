// What a model remembers between inferences, as a whole.
//
// Saved state is the same bytes in every plan and on every machine. docs/state.md gives its format.
#pragma once

#include "tarn/runtime/instance.h"

namespace tarn {

// Gives each variable its fixed initial contents. The program's initial stages do the rest.
void clear_variables(Instance& instance);

int32_t saved_state_bytes(const Program& program);
void save_state(Instance& instance, uint8_t* to);
// A failure changes nothing.
Status restore_state(Instance& instance, Span<const uint8_t> saved);

}  // namespace tarn

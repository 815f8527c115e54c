// Holds any bytes to the promise of docs/reliability.md, and ends the process if they break it.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tarn::fuzz {

// Plans them for devices, and loads and invokes them in every plan. Returns how many plans ran.
int try_model(const uint8_t* model, size_t bytes);

}  // namespace tarn::fuzz

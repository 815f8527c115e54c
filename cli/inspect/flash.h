// The flash that firmware for a model takes.
#pragma once

#include "engine/firmware_build.h"

namespace tarn::cli {

struct Flash {
  size_t code_bytes = 0;
  size_t total_bytes = 0;
};

// The model's file, or its compiled program and constants.
size_t data_bytes(const Survey& survey);

// Compiles and links what `tarn export` gives with these settings.
Flash measure_flash(const Bytes& model, const Settings& settings, Optimization level);

}  // namespace tarn::cli

// Builds the runner firmware, and runs it on its emulator. boards/Makefile knows how.
#pragma once

#include "settings.h"

namespace tarn::cli {

// Gives the firmware a request and returns its reply, as boards/runner/protocol.h lays them out.
// It is built first if it is missing or its sources have changed. A fault or a hang is a Refusal.
Bytes ask_firmware(const Settings& settings, const Bytes& request);

}  // namespace tarn::cli

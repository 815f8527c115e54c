// Runs the runner firmware on its emulator.
#pragma once

#include "engine/engine.h"
#include "runner/protocol.h"

namespace tarn::cli {

// A request with the user's options.
board::Request request_for(const Settings& settings);

// Gives the firmware a request and returns its reply, as boards/runner/protocol.h lays them out.
// It is built first if it is missing or its sources have changed. A fault or a hang is a Refusal.
Bytes ask_firmware(const Settings& settings, const board::Request& request, const Bytes& model,
                   const InputSteps& steps);

struct TracedReply {
  Bytes reply;
  std::optional<Bytes> trace;  // As boards/cycles/trace_file.h lays it out.
  std::string why_no_trace;
};

// The same under the plug-in that traces it, or without if that can't be built or loaded.
TracedReply ask_traced_firmware(const Settings& settings, const board::Request& request,
                                const Bytes& model, const InputSteps& steps);

}  // namespace tarn::cli

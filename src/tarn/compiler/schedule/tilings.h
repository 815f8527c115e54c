// Chooses tiles for each of a program's steps. Its values must have their addresses.
#pragma once

#include "tarn/compiler/schedule/graph.h"

namespace tarn {

struct Tiler {
  // What tiles would take off an inference's time.
  int64_t (*cycles_saved)(Graph& graph, const Options& options);
  void (*write_tilings)(Graph& graph, const Options& options);
  Schedules schedules;  // That can run them.
};

extern const Tiler kTiler;

}  // namespace tarn

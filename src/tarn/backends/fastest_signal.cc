#include "tarn/backends/fastest_signal.h"

#include "tarn/backends/arm_dsp/signal.h"
#include "tarn/backends/helium/signal.h"
#include "tarn/backends/portable/signal.h"

namespace tarn {

const SignalLoops* fastest_signal_loops(const SignalKind& kind) {
  const SignalLoops* tuned = nullptr;
  if constexpr (TARN_HAS_HELIUM) {
    tuned = helium::select_signal(kind).loops;
  } else if constexpr (TARN_HAS_ARM_DSP) {
    tuned = arm_dsp::select_signal(kind).loops;
  }
  return tuned != nullptr ? tuned : portable::select_signal(kind).loops;
}

}  // namespace tarn

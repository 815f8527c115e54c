// Parts of the compiler that only some operators or options need. The rest of it reaches them only
// through here, so firmware that names its operators links just those that they bring.
#pragma once

#include "tarn/compiler/operators/custom.h"
#include "tarn/compiler/operators/open_slices.h"
#include "tarn/compiler/operators/unsigned_bytes.h"
#include "tarn/compiler/passes/passes.h"
#include "tarn/compiler/schedule/tilings.h"

namespace tarn {

// Each is null if the program lacks it.
struct Features {
  decltype(&tarn::run_state_passes) run_state_passes = nullptr;
  decltype(&find_open_slice_operator) find_open_slice = nullptr;
  decltype(&prepare_custom) prepare_custom_operator = nullptr;
  const Uint8Layers* uint8_layers = nullptr;
  const Tiler* tiler = nullptr;

  constexpr void add(const Features& more) {
    if (more.run_state_passes != nullptr) run_state_passes = more.run_state_passes;
    if (more.find_open_slice != nullptr) find_open_slice = more.find_open_slice;
    if (more.prepare_custom_operator != nullptr) {
      prepare_custom_operator = more.prepare_custom_operator;
    }
    if (more.uint8_layers != nullptr) uint8_layers = more.uint8_layers;
    if (more.tiler != nullptr) tiler = more.tiler;
  }
};

constexpr bool kHasFeatures = kHasState || kHasUint8Layers || TARN_FAST_MEMORY;

// All that the build's options keep.
inline constexpr Features kAllFeatures{
    kHasState ? run_state_passes : nullptr,
    has_operator(Builtin::kWhile) ? find_open_slice_operator : nullptr,
    has_operator(Builtin::kCustom) ? prepare_custom : nullptr,
    kHasUint8Layers ? &kUint8Layers : nullptr, TARN_FAST_MEMORY ? &kTiler : nullptr};

}  // namespace tarn

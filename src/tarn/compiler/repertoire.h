// The parts of the library that one load may use. They are reached only through here, so that
// firmware which names its operators links no others.
#pragma once

#include "tarn/base/options.h"
#include "tarn/compiler/features.h"

namespace tarn {

// One of the constants in tarn/operators.h.
struct NamedOperator {
  Operator definition;
  const Backend* backend;  // Null: the repertoire's.
  Features features;
};

struct Repertoire {
  const Backend* backend;
  // For constant folding, since a host that plans for a device can't run its micro-kernels. Or
  // null.
  const Backend* folding_backend;
  // Null if it lacks the operator. If that has a back end of its own, it replaces `*its_backend`.
  const Operator* (*find)(int32_t code, const Repertoire& repertoire, const Backend** its_backend);
  const OperatorList* named;  // Null if it is all that the build has.
  const Features* features;
};

const Operator* find_among_all(int32_t code, const Repertoire& repertoire,
                               const Backend** its_backend);

TARN_INLINE Repertoire whole_repertoire(const Options& options) {
  return {options.backend != nullptr ? options.backend : &fastest_backend(),
          kHasConstantFolding && TARN_GENERAL_KERNELS ? &portable_backend() : nullptr,
          find_among_all, nullptr, kHasFeatures ? &kAllFeatures : nullptr};
}

}  // namespace tarn

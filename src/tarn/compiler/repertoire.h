// The parts of the library that one load may use. They are reached only through here, so that
// firmware which names its operators links no others.
#pragma once

#include "tarn/base/options.h"
#include "tarn/compiler/operators/operator.h"

namespace tarn {

// One of the constants in tarn/operators.h.
struct NamedOperator {
  Operator definition;
  const Backend* backend;  // Null: the repertoire's.
};

struct Repertoire {
  const Backend* backend;
  // For constant folding, since a host that plans for a device can't run its micro-kernels. Or
  // null.
  const Backend* folding_backend = nullptr;
  // Null if the operators are named.
  const Operator* (*find_any)(int32_t code) = nullptr;
  OperatorList named = {};
  bool has_own_backend = false;  // The caller chose `backend`, so it serves every operator.

  // Null if it lacks the operator. Otherwise `its_backend` is set.
  const Operator* find(int32_t code, const Backend** its_backend) const;
};

// All that the build has.
Repertoire whole_repertoire(const Options& options);

}  // namespace tarn

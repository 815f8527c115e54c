#include "tarn/compiler/repertoire.h"

namespace tarn {

const Operator* Repertoire::find(int32_t code, const Backend** its_backend) const {
  *its_backend = backend;
  if (find_any != nullptr) return find_any(code);
  for (size_t i = 0; i < named.count; ++i) {
    const NamedOperator& op = *named.operators[i];
    if (static_cast<int32_t>(op.definition.code) != code || op.definition.prepare == nullptr)
      continue;
    if (op.backend != nullptr && !has_own_backend) *its_backend = op.backend;
    return &op.definition;
  }
  return nullptr;
}

Repertoire whole_repertoire(const Options& options) {
  return {options.backend != nullptr ? options.backend : &fastest_backend(),
          kHasConstantFolding && TARN_GENERAL_KERNELS ? &portable_backend() : nullptr,
          find_operator};
}

}  // namespace tarn

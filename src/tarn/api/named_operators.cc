// The constants of tarn/operators.h, and the load that takes a list of them.
#include "tarn/compiler/operators/definitions.h"
#include "tarn/compiler/repertoire.h"
#include "tarn/operators.h"

#if !TARN_WITH_HIGHWAY
#include "tarn/backends/operator_backend.h"
#endif

namespace tarn {
namespace {

template <Builtin kCode, bool kOnlyInt8>
constexpr NamedOperator name_operator() {
  NamedOperator named{};
  named.definition.code = kCode;
  if constexpr (has_operator(kCode)) {
    for (const Operator& definition : definitions::kOperators) {
      if (definition.code == kCode) named.definition = definition;
    }
#if !TARN_WITH_HIGHWAY
    named.backend = &operator_backend::kFor<for_operator(kCode, kOnlyInt8)>;
#endif
  }
  return named;
}

}  // namespace

#define TARN_OPERATOR(name, ...) \
  constexpr NamedOperator op::name = name_operator<Builtin::name, false>();
#include "tarn/base/operator_list.h"
#undef TARN_OPERATOR

#define TARN_DEFINE_INT8(name) \
  constexpr NamedOperator op::name##Int8 = name_operator<Builtin::name, true>();
TARN_EACH_INT8_OPERATOR(TARN_DEFINE_INT8)

Status Interpreter::load_using(OperatorList operators, const void* model, size_t model_bytes,
                               void* arena, size_t arena_bytes, const Options& options) {
  if (operators.operators == nullptr && operators.count != 0) {
    return {Code::kInvalidArgument, "the list of operators has a count, but its pointer is null"};
  }
  Repertoire repertoire{options.backend};
  repertoire.named = operators;
  repertoire.has_own_backend = options.backend != nullptr;
#if TARN_WITH_HIGHWAY
  if (!repertoire.has_own_backend) repertoire.backend = &fastest_backend();
#else
  if (!repertoire.has_own_backend) repertoire.backend = &operator_backend::kBare;
#endif
  return compile_and_load(repertoire, {const_cast<void*>(model), model_bytes}, {arena, arena_bytes},
                          options);
}

}  // namespace tarn

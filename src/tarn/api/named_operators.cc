// The constants of tarn/operators.h, and the load that takes a list of them.
#include "tarn/api/load.h"
#include "tarn/compiler/operators/definitions.h"
#include "tarn/compiler/repertoire.h"
#include "tarn/operators.h"

#if !TARN_WITH_HIGHWAY
#include "tarn/backends/operator_backend.h"
#endif

namespace tarn {
namespace {

// Whether it may have variables, call subgraphs or update a value in place.
constexpr bool needs_state(const Operator& definition) {
  return (definition.traits & Operator::kOwnOperands) != 0 ||
         definition.code == Builtin::kDynamicUpdateSlice ||
         static_cast<int32_t>(definition.code) >= kFirstCustomCode;
}

constexpr bool keeps_operator_with_state() {
  bool any = false;
  for (const Operator& definition : definitions::kOperators) {
    any = any || (has_operator(definition.code) && needs_state(definition));
  }
  return any;
}
static_assert(kHasState || !keeps_operator_with_state(), "kHasState must list the operator too");

constexpr Features features_of(const Operator& definition) {
  Features features;
  if (needs_state(definition)) features.run_state_passes = kAllFeatures.run_state_passes;
  if (definition.code == Builtin::kWhile) features.find_open_slice = kAllFeatures.find_open_slice;
  if ((definition.traits & Operator::kTakesUint8) != 0) {
    features.uint8_layers = kAllFeatures.uint8_layers;
  }
  return features;
}

template <Builtin kCode, bool kOnlyInt8>
constexpr NamedOperator name_operator() {
  NamedOperator named{};
  named.definition.code = kCode;
  if constexpr (has_operator(kCode)) {
    for (const Operator& definition : definitions::kOperators) {
      if (definition.code == kCode) named.definition = definition;
    }
    if (kOnlyInt8) named.definition.traits &= ~Operator::kTakesUint8;
    if (kOnlyInt8 && kCode == Builtin::kSoftmax) named.definition.prepare = ops::int8_softmax;
    named.features = features_of(named.definition);
#if !TARN_WITH_HIGHWAY
    named.backend = &operator_backend::kFor<for_operator(kCode, kOnlyInt8)>;
#endif
  }
  return named;
}

// On a device it has no micro-kernels, since each operator brings its own.
const Backend& usual_backend() {
#if TARN_WITH_HIGHWAY
  return fastest_backend();
#else
  return operator_backend::kBare;
#endif
}

const Operator* find_among_named(int32_t code, const Repertoire& repertoire,
                                 const Backend** its_backend) {
  for (size_t i = 0; i < repertoire.named->count; ++i) {
    const NamedOperator& op = *repertoire.named->operators[i];
    if (static_cast<int32_t>(op.definition.code) != code || op.definition.prepare == nullptr)
      continue;
    // A back end that the caller chose serves every operator.
    if (op.backend != nullptr && repertoire.backend == &usual_backend()) *its_backend = op.backend;
    return &op.definition;
  }
  return nullptr;
}

}  // namespace

#define TARN_OPERATOR(name, ...) /* NOLINTNEXTLINE(misc-definitions-in-headers) */ \
  constexpr NamedOperator op::name = name_operator<Builtin::name, false>();
#include "tarn/base/operator_list.h"
#undef TARN_OPERATOR

#define TARN_DEFINE_INT8(name) \
  constexpr NamedOperator op::name##Int8 = name_operator<Builtin::name, true>();
TARN_EACH_INT8_OPERATOR(TARN_DEFINE_INT8)

constexpr NamedOperator op::kCustom{
    kCustomDefinition,
    nullptr,
    {kAllFeatures.run_state_passes, nullptr, kAllFeatures.prepare_custom_operator}};

constexpr NamedOperator op::kFastMemory{{static_cast<Builtin>(-1), 0, false, 0, 0, nullptr},
                                        nullptr,
                                        {nullptr, nullptr, nullptr, nullptr, kAllFeatures.tiler}};

Status Interpreter::load_using(OperatorList operators, const void* model, size_t model_bytes,
                               void* arena, size_t arena_bytes, const Options& options) {
  if (operators.operators == nullptr && operators.count != 0) {
    return {Code::kInvalidArgument, "the list of operators has a count, but its pointer is null"};
  }
  Features features;
  for (size_t i = 0; i < operators.count; ++i) features.add(operators.operators[i]->features);
  const Repertoire repertoire{options.backend != nullptr ? options.backend : &usual_backend(),
                              nullptr, find_among_named, &operators, &features};
  return compile_and_load(repertoire, {const_cast<void*>(model), model_bytes}, {arena, arena_bytes},
                          options);
}

}  // namespace tarn

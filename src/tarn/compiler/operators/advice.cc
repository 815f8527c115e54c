#include "tarn/compiler/operators/advice.h"

#include "tarn/compiler/operators/operator.h"

namespace tarn {
namespace {

struct Advice {
  const char* name_start;
  const char* text;
};

constexpr const char* kRecurrent =
    "of the fused recurrent operators, only UNIDIRECTIONAL_SEQUENCE_LSTM and SVDF are supported: "
    "convert the layer from Keras, which writes those or a WHILE loop";
constexpr const char* kForNpu =
    "a model that was compiled for an NPU is not supported: use the file from before that step";

constexpr Advice kBuiltinAdvice[] = {
    {"LSTM", kRecurrent},
    {"RNN", kRecurrent},
    {"UNIDIRECTIONAL_SEQUENCE_RNN", kRecurrent},
    {"BIDIRECTIONAL_SEQUENCE", kRecurrent},
};

constexpr Advice kCustomAdvice[] = {
    {"edgetpu", kForNpu},
    {"ethos-u", kForNpu},
    {"Neutron", kForNpu},
    {"DISPATCH_OP", kForNpu},
    {"Flex",
     "Flex operators are not supported, since they need TensorFlow: convert without "
     "SELECT_TF_OPS, and replace the layer that the converter then names"},
};

template <size_t kCount>
const char* find(const Advice (&list)[kCount], const char* name, const char* otherwise) {
  for (const Advice& advice : list) {
    if (name != nullptr && strncmp(name, advice.name_start, strlen(advice.name_start)) == 0)
      return advice.text;
  }
  return otherwise;
}

}  // namespace

const char* advice_for(const StoredOperator& op, bool is_from_list) {
  if (is_implemented(builtin_code(op))) {
    if (is_from_list && has_operator(static_cast<Builtin>(builtin_code(op)))) {
      return "the program doesn't name this operator: add it to the resolver, or to the list for "
             "load_using";
    }
    return "this operator is not supported by this build: add it to TARN_OPERATORS";
  }
  if (op.is_custom()) {
    return find(kCustomAdvice, op.custom_name,
                "this custom operator is not supported: supply it in Options::operators");
  }
  return find(kBuiltinAdvice, builtin_name(op.code), "this operator is not supported");
}

}  // namespace tarn

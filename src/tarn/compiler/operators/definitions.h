// The lines of base/operator_list.h as constants. Only those that a file uses are linked.
#pragma once

#include "tarn/compiler/operators/list.h"

namespace tarn::definitions {

// The words that the list uses.
constexpr uint8_t kAny = Operator::kAny;
constexpr uint8_t kPacked = Operator::kReadsPacked;
constexpr uint8_t kSeveral = Operator::kSeveralOutputs;
constexpr uint8_t kManual = Operator::kOwnOperands;
constexpr uint8_t kSink = Operator::kNoOutput;
constexpr uint8_t kUint8 = Operator::kTakesUint8;
constexpr uint8_t kOptions = 0x80;  // Becomes Operator::needs_options.

using Prepare = decltype(Operator::prepare);

// kFunction, with kConstants bound as its last arguments.
template <auto kFunction, auto... kConstants>
constexpr Prepare bind() {
  if constexpr (sizeof...(kConstants) == 0) {
    return kFunction;
  } else {
    return [](Operation& op) { return kFunction(op, kConstants...); };
  }
}

constexpr Operator make_operator(Builtin code, uint8_t options, uint8_t fewest_inputs,
                                 uint8_t most_inputs, uint8_t traits, Prepare prepare) {
  return {code,
          options,
          (traits & kOptions) != 0,
          fewest_inputs,
          most_inputs,
          prepare,
          static_cast<uint8_t>(traits & ~kOptions)};
}

inline constexpr Operator kOperators[] = {
#define TARN_BIND(...) bind<ops::__VA_ARGS__>()
#define TARN_OPERATOR(name, code, options, fewest_inputs, most_inputs, traits, prepare, needs) \
  make_operator(Builtin::name, options, fewest_inputs, most_inputs, traits, TARN_BIND prepare),
#include "tarn/base/operator_list.h"
#undef TARN_OPERATOR
#undef TARN_BIND
};

}  // namespace tarn::definitions

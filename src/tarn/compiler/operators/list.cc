#include "tarn/compiler/operators/list.h"

namespace tarn {
namespace {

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

constexpr Operator kOperators[] = {
#define TARN_BIND(...) bind<ops::__VA_ARGS__>()
#define TARN_OPERATOR(name, code, options, fewest_inputs, most_inputs, traits, prepare, needs) \
  make_operator(Builtin::name, options, fewest_inputs, most_inputs, traits, TARN_BIND prepare),
#include "tarn/base/operator_list.h"
#undef TARN_OPERATOR
#undef TARN_BIND
};

constexpr int32_t count_kept() {
  int32_t count = 0;
  for (const Operator& op : kOperators) count += has_operator(op.code) ? 1 : 0;
  return count;
}

// Only this reaches the program, so an operator that the build leaves out is never linked.
struct Lists {
  Operator kept[max(count_kept(), int32_t{1})] = {};

  constexpr Lists() {
    int32_t count = 0;
    for (const Operator& op : kOperators) {
      if (has_operator(op.code)) kept[count++] = op;
    }
  }
};

constexpr Lists kLists;

}  // namespace

const Operator* find_operator(int32_t code) {
  for (const Operator& op : kLists.kept) {
    if (static_cast<int32_t>(op.code) == code && op.prepare != nullptr) return &op;
  }
  return nullptr;
}

bool is_implemented(int32_t code) {
  static constexpr int16_t kCodes[] = {
#define TARN_OPERATOR(name, code, ...) code,
#include "tarn/base/operator_list.h"
#undef TARN_OPERATOR
  };
  for (const int16_t known : kCodes) {
    if (known == code) return true;
  }
  return false;
}

}  // namespace tarn

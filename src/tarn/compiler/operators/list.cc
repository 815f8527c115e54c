#include "tarn/compiler/operators/definitions.h"
#include "tarn/compiler/repertoire.h"

namespace tarn {
namespace {

using definitions::kOperators;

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

const Operator* find_among_all(int32_t code, const Repertoire& /*repertoire*/,
                               const Backend** /*its_backend*/) {
  return find_operator(code);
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

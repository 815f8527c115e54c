#include "tarn/compiler/operators/named_options.h"

#include "tarn/base/exact_float.h"

namespace tarn::ops {

using Kind = FlexMap::Number::Kind;

Status NamedOptions::status() {
  if (status_.ok() && map_.is_damaged()) {
    status_ = op_.fail(Code::kInvalidModel, "its options are not a sound FlexBuffer map");
  }
  return status_;
}

bool NamedOptions::check_present(const char* name, const FlexMap::Number& number) {
  if (status().ok() && number.kind == Kind::kAbsent) {
    status_ = op_.fail(Code::kInvalidModel, "its option '%' is missing", name);
  }
  return status_.ok();
}

int32_t NamedOptions::integer(const char* name, int32_t low, int32_t high) {
  const FlexMap::Number number = map_.find(name);
  if (!check_present(name, number)) return low;
  if (number.kind != Kind::kInteger) {
    status_ = op_.fail(Code::kInvalidModel, "its option '%' must be an integer", name);
  } else if (number.integer < low || number.integer > high) {
    status_ = op_.fail(Code::kInvalidModel, "its option '%' is %, but must be from % to %", name,
                       number.integer, low, high);
  }
  return status_.ok() ? static_cast<int32_t>(number.integer) : low;
}

int32_t NamedOptions::integer_or(const char* name, int32_t otherwise, int32_t low, int32_t high) {
  return map_.find(name).kind == Kind::kAbsent ? otherwise : integer(name, low, high);
}

void NamedOptions::integers(const char* name, int32_t count, int32_t* values) {
  if (check_present(name, map_.find(name)) && !map_.find_integers(name, count, values)) {
    status_ = op_.fail(Code::kInvalidModel, "its option '%' must be % integers", name, count);
  }
}

int32_t NamedOptions::choice(const char* name, const char* first, const char* second) {
  if (!check_present(name, map_.find(name)) || map_.has_word(name, first)) return 0;
  if (!map_.has_word(name, second)) {
    status_ = op_.fail(Code::kInvalidModel, "its option '%' must be % or %", name, first, second);
  }
  return 1;
}

float NamedOptions::real(const char* name) {
  const FlexMap::Number number = map_.find(name);
  if (check_present(name, number) && (number.kind == Kind::kOther || !is_finite(number.real))) {
    status_ = op_.fail(Code::kInvalidModel, "its option '%' must be a finite number", name);
  }
  return number.real;
}

}  // namespace tarn::ops

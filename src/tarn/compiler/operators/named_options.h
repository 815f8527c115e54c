// The options of a custom operator that Tarn has. Callers read them all, then ask for the status.
#pragma once

#include "tarn/compiler/operators/operator.h"
#include "tarn/compiler/tflite/flexbuffer.h"

namespace tarn::ops {

class NamedOptions {
 public:
  explicit NamedOptions(Operation& op) : op_(op), map_(op.stored.custom_options) {}

  // After a failure, these give `low`.
  int32_t integer(const char* name, int32_t low, int32_t high);
  int32_t integer_or(const char* name, int32_t otherwise, int32_t low = INT32_MIN,
                     int32_t high = INT32_MAX);
  bool flag(const char* name) { return integer(name, INT32_MIN, INT32_MAX) != 0; }
  float real(const char* name);
  void integers(const char* name, int32_t count, int32_t* values);
  // 0 for the first word, and 1 for the second.
  int32_t choice(const char* name, const char* first, const char* second);

  // The first failure.
  Status status();

 private:
  // Whether the option is there, and nothing has failed.
  bool check_present(const char* name, const FlexMap::Number& number);

  Operation& op_;
  FlexMap map_;
  Status status_;
};

}  // namespace tarn::ops

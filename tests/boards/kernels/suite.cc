#include "suite.h"

#include "common/console.h"

namespace tarn::board {

const char* name_of(Lane lane) {
  constexpr const char* kNames[] = {"f32", "i8",  "u8",   "i16",   "i32",
                                    "i64", "f64", "i128", "scaled"};
  return kNames[static_cast<int>(lane)];
}

const char* name_of(FoldOp op) {
  constexpr const char* kNames[] = {"max", "min", "sum", "squares", "product"};
  return kNames[static_cast<int>(op)];
}

void Suite::report_success(const LoopName& name, int32_t trials) {
  ++passed_;
  print_line("ok     % % % % to %: % trials", backend_.name, name.family, name.operation,
             name_of(name.from), name_of(name.to), trials);
}

void Suite::report_failure(const LoopName& name, const Trial& trial) {
  ++failed_;
  print_line("FAILED % % % % to %, with seed %:", backend_.name, name.family, name.operation,
             name_of(name.from), name_of(name.to), seed_);
  print(trial.notes());
  print("\n");
}

}  // namespace tarn::board

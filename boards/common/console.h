#pragma once

#include "common/board.h"
#include "tarn/base/text.h"

namespace tarn::board {

// Prints a line, with each % of the format replaced by the next argument.
template <class... Arguments>
void print_line(const char* format, const Arguments&... arguments) {
  char line[256];
  print(Text(line, sizeof line).add(format, arguments...).c_str());
  print("\n");
}

template <class... Arguments>
[[noreturn]] void fail(const char* format, const Arguments&... arguments) {
  print_line(format, arguments...);
  board_exit(1);
}

// For exception handlers. `cause` is the value of the register that `cause_name` names.
[[noreturn]] void fail_with_fault(const char* what, uintptr_t pc, const char* cause_name,
                                  uintptr_t cause);

}  // namespace tarn::board

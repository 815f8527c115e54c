#include "common/console.h"

namespace tarn::board {
namespace {

void print_hex(uintptr_t value) {
  char text[] = "0x00000000";
  for (int digit = 9; digit >= 2; --digit, value >>= 4)
    text[digit] = "0123456789abcdef"[value & 15];
  print(text);
}

}  // namespace

void fail_with_fault(const char* what, uintptr_t pc, const char* cause_name, uintptr_t cause) {
  print("fault: ");
  print(what);
  print(" at pc ");
  print_hex(pc);
  print(", with ");
  print(cause_name);
  print(" ");
  print_hex(cause);
  fail("");
}

}  // namespace tarn::board

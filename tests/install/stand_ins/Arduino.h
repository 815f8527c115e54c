// As much of an Arduino core as the example uses, and the macros of real cores that break headers.
#pragma once

#include <stdint.h>
#include <stdio.h>

#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#define abs(x) ((x) > 0 ? (x) : -(x))
#define round(x) ((long)((x) + 0.5))
#define bit(b) (1UL << (b))
#define word(...) make_word(__VA_ARGS__)

inline struct {
  void begin(long /*baud*/) {}
  explicit operator bool() const { return true; }
  void print(const char* text) { printf("%s", text); }
  void println(const char* text) { puts(text); }
  void println(int number) { printf("%d\n", number); }
} Serial;

inline void delay(unsigned long /*milliseconds*/) {}

void setup();
void loop();

int main() {
  setup();
  loop();
}

// Says which case was running when a check failed, or when the process died.
#pragma once

#include <string>

namespace tarn::test {

// Like SCOPED_TRACE, but it is also printed on a fault at a guard page or a sanitizer's report.
class Trace {
 public:
  explicit Trace(std::string text);
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;
  ~Trace();

  // Call once, before the tests run.
  static void install();

 private:
  static void print_all();
  static void on_fatal_signal(int signal);

  std::string text_;
  const Trace* outer_;
};

}  // namespace tarn::test

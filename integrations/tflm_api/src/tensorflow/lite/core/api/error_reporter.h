// How older programs log.
#pragma once

#include <stdarg.h>

namespace tflite {

class ErrorReporter {
 public:
  virtual ~ErrorReporter() = default;
  virtual int Report(const char* format, va_list arguments) = 0;
  int Report(const char* format, ...);

  // A virtual destructor would otherwise link the heap.
  static void operator delete(void* /*object*/) {}
};

}  // namespace tflite

#define TF_LITE_REPORT_ERROR(reporter, ...) \
  (static_cast<::tflite::ErrorReporter*>(reporter)->Report(__VA_ARGS__))

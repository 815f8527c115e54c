#include "tensorflow/lite/core/api/error_reporter.h"
#include "tensorflow/lite/core/c/common.h"
#include "tensorflow/lite/micro/debug_log.h"
#include "tensorflow/lite/micro/micro_log.h"

#ifndef TF_LITE_STRIP_ERROR_STRINGS

namespace {

// Only a variadic function can make the va_list that DebugLog takes.
void write(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  DebugLog(format, arguments);
  va_end(arguments);
}

}  // namespace

void VMicroPrintf(const char* format, va_list arguments) {
  DebugLog(format, arguments);
  write("\r\n");
}

void MicroPrintf(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  VMicroPrintf(format, arguments);
  va_end(arguments);
}

#endif

int tflite::ErrorReporter::Report(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int result = Report(format, arguments);
  va_end(arguments);
  return result;
}

const char* TfLiteTypeGetName(TfLiteType type) {
  constexpr const char* kNames[] = {"NOTYPE",  "FLOAT32", "INT32",      "UINT8",     "INT64",
                                    "STRING",  "BOOL",    "INT16",      "COMPLEX64", "INT8",
                                    "FLOAT16", "FLOAT64", "COMPLEX128", "UINT64",    "RESOURCE",
                                    "VARIANT", "UINT32",  "UINT16",     "INT4"};
  return static_cast<size_t>(type) <= kTfLiteInt4 ? kNames[type] : "unknown";
}

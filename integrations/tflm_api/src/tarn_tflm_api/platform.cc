// The functions that a board's port defines. These are weak, so that the program's own win.
#include <stdio.h>
#include <time.h>

#include "tensorflow/lite/micro/debug_log.h"
#include "tensorflow/lite/micro/micro_time.h"
#include "tensorflow/lite/micro/system_setup.h"

[[gnu::weak]] void DebugLog(const char* format, va_list arguments) {
  vfprintf(stderr, format, arguments);
}

[[gnu::weak]] int DebugVsnprintf(char* to, size_t capacity, const char* format, va_list arguments) {
  return vsnprintf(to, capacity, format, arguments);
}

namespace tflite {

[[gnu::weak]] void InitializeTarget() {}

#ifdef TF_LITE_USE_CTIME
[[gnu::weak]] uint32_t ticks_per_second() { return CLOCKS_PER_SEC; }
[[gnu::weak]] uint32_t GetCurrentTimeTicks() { return static_cast<uint32_t>(clock()); }
#else
[[gnu::weak]] uint32_t ticks_per_second() { return 0; }
[[gnu::weak]] uint32_t GetCurrentTimeTicks() { return 0; }
#endif

}  // namespace tflite

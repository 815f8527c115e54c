// Messages, through DebugLog. Defining TF_LITE_STRIP_ERROR_STRINGS leaves them out.
#pragma once

#include <stdarg.h>

#ifdef TF_LITE_STRIP_ERROR_STRINGS

template <class... Arguments>
__attribute__((always_inline)) inline void MicroPrintf(const char* /*format*/,
                                                       const Arguments&... /*arguments*/) {}
inline void VMicroPrintf(const char* /*format*/, va_list /*arguments*/) {}

#else

// Each message is a line.
void MicroPrintf(const char* format, ...);
void VMicroPrintf(const char* format, va_list arguments);

#endif

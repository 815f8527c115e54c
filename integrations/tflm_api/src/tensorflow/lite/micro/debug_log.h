// Where messages go. A program may define its own of either function.
#pragma once

#include <stdarg.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// By default it writes to stderr.
void DebugLog(const char* format, va_list arguments);
int DebugVsnprintf(char* to, size_t capacity, const char* format, va_list arguments);

#ifdef __cplusplus
}
#endif

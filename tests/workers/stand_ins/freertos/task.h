#pragma once

static inline int xTaskCreatePinnedToCore(void (*task)(void*), const char* name,
                                          uint32_t stack_bytes, void* argument, unsigned priority,
                                          void* handle, int core) {
  (void)name, (void)stack_bytes, (void)priority, (void)handle, (void)core;
  return stand_in_start(task, argument);
}

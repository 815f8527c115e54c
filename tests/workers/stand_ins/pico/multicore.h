#pragma once

#include "threads_and_semaphores.h"

static inline void stand_in_call(void* entry) { (*(void (**)(void))entry)(); }

static inline void multicore_launch_core1_with_stack(void (*entry)(void), const uint32_t* stack,
                                                     size_t bytes) {
  static void (*kept)(void);
  (void)stack, (void)bytes;
  kept = entry;
  stand_in_start(stand_in_call, (void*)&kept);
}

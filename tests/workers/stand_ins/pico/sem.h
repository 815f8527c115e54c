#pragma once

#include "threads_and_semaphores.h"

typedef sem_t semaphore_t;

// POSIX has a function of this name too.
#define sem_init(semaphore, permits, most) sem_init(semaphore, 0, permits)

static inline void sem_release(semaphore_t* semaphore) { sem_post(semaphore); }

static inline void sem_acquire_blocking(semaphore_t* semaphore) {
  while (sem_wait(semaphore) != 0) {
  }
}

#pragma once

typedef sem_t StaticSemaphore_t;
typedef sem_t* SemaphoreHandle_t;

static inline SemaphoreHandle_t xSemaphoreCreateBinaryStatic(StaticSemaphore_t* storage) {
  sem_init(storage, 0, 0);
  return storage;
}

static inline void xSemaphoreGive(SemaphoreHandle_t semaphore) { sem_post(semaphore); }

static inline int xSemaphoreTake(SemaphoreHandle_t semaphore, uint32_t ticks) {
  (void)ticks;
  return sem_wait(semaphore) == 0;
}

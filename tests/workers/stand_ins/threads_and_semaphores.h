// What the stand-ins for FreeRTOS and the Pico SDK are made of.
#pragma once

#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

typedef struct StandInTask {
  void (*function)(void*);
  void* argument;
} StandInTask;

static inline void* stand_in_run(void* given) {
  const StandInTask task = *(StandInTask*)given;
  free(given);
  task.function(task.argument);
  return NULL;
}

static inline bool stand_in_start(void (*function)(void*), void* argument) {
  StandInTask* task = (StandInTask*)malloc(sizeof *task);
  pthread_t thread;
  task->function = function;
  task->argument = argument;
  return pthread_create(&thread, NULL, stand_in_run, task) == 0 && pthread_detach(thread) == 0;
}

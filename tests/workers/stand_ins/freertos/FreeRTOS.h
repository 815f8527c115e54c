#pragma once

#include "threads_and_semaphores.h"

#define pdPASS 1
#define pdTRUE 1
#define portMAX_DELAY UINT32_MAX

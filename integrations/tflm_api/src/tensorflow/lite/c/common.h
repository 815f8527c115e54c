// The older path of this header.
#pragma once

#include "tensorflow/lite/core/c/common.h"

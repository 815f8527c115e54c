// The older path of this header.
#pragma once

#include "tensorflow/lite/micro/tflite_bridge/micro_error_reporter.h"

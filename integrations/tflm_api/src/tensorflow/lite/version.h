// Where older programs look for TFLITE_SCHEMA_VERSION.
#pragma once

#include "tensorflow/lite/schema/schema_generated.h"

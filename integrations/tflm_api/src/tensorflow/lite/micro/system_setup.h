#pragma once

namespace tflite {

// It does nothing, unless the program defines its own.
void InitializeTarget();

}  // namespace tflite

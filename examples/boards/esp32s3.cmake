# A CMake toolchain for Tarn's emulated ESP32-S3: the ESP32's, with the vector instructions.
include(${CMAKE_CURRENT_LIST_DIR}/esp32.cmake)
set(CMAKE_CXX_FLAGS_INIT -DTARN_PIE=1)

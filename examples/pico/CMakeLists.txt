# cmake -B build -DPICO_SDK_PATH=path/to/pico-sdk && cmake --build build
cmake_minimum_required(VERSION 3.21)
set(PICO_SDK_PATH "$ENV{PICO_SDK_PATH}" CACHE PATH "The Pico SDK")
include(${PICO_SDK_PATH}/pico_sdk_init.cmake)
project(read_digit C CXX ASM)
pico_sdk_init()

add_subdirectory(../.. tarn)

add_executable(read_digit main.cc)
target_include_directories(read_digit PRIVATE ../arduino/ReadDigit)  # For the model.
target_link_libraries(read_digit PRIVATE pico_stdlib tarn::tarn)
pico_add_extra_outputs(read_digit)

cmake_minimum_required(VERSION 3.21)
project(meter_reader LANGUAGES C CXX)

add_subdirectory(../.. tarn)
include(../boards/firmware.cmake)
add_firmware(meter_reader main.c camera.c)

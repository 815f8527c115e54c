cmake_minimum_required(VERSION 3.21)
project(wake_word LANGUAGES C CXX)

add_subdirectory(../.. tarn)
include(../boards/firmware.cmake)
add_firmware(wake_word main.c listener.c microphone.c)

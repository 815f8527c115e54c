# Builds an exported folder's self-test for an emulated board. docs/guide.md has the commands.
cmake_minimum_required(VERSION 3.21)
project(self_test LANGUAGES C CXX)

set(MODEL_FOLDER "" CACHE PATH "What tarn export wrote")
if(NOT EXISTS "${MODEL_FOLDER}/model.h")
  message(FATAL_ERROR "Set MODEL_FOLDER to a folder that tarn export wrote, with no --name.")
endif()

add_subdirectory(${MODEL_FOLDER} model)
include(../boards/firmware.cmake)
add_program(self_test ${MODEL_FOLDER}/self_test_main.cc)
target_link_libraries(self_test PRIVATE model)

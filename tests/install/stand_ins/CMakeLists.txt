# Reads Tarn's files for Zephyr or ESP-IDF, with stand-ins for the commands that they call. It writes
# down what the framework would be asked to compile.
cmake_minimum_required(VERSION 3.21)
project(stand_ins LANGUAGES CXX)

function(zephyr_library_named name)
  add_library(${name} STATIC)
endfunction()
function(zephyr_library_sources)
  target_sources(tarn PRIVATE ${ARGN})
endfunction()
function(zephyr_include_directories)
  include_directories(${ARGN})
endfunction()

function(idf_component_register)
  cmake_parse_arguments(given "" "" "SRCS;INCLUDE_DIRS" ${ARGN})
  add_library(tarn STATIC ${given_SRCS})
  target_include_directories(tarn PUBLIC ${given_INCLUDE_DIRS})
  set(COMPONENT_LIB tarn PARENT_SCOPE)
endfunction()

# CONFIG_TARN_TFLM_API comes from the command line.
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(FRAMEWORK STREQUAL "zephyr")
  set(CONFIG_TARN y)
  add_subdirectory(../../../zephyr tarn)
else()
  set(ESP_PLATFORM 1)
  get_filename_component(COMPONENT_DIR ../../.. ABSOLUTE)
  add_subdirectory(${COMPONENT_DIR} tarn)
endif()

cmake_minimum_required(VERSION 3.21)

# ESP-IDF reads this file as a component's.
if(ESP_PLATFORM AND COMMAND idf_component_register AND COMPONENT_DIR STREQUAL CMAKE_CURRENT_LIST_DIR)
  include(${CMAKE_CURRENT_LIST_DIR}/cmake/esp-idf.cmake)
  return()
endif()

project(tarn VERSION 0.1.0 LANGUAGES CXX)

set(tarn_on_host ON)
if(CMAKE_SYSTEM_NAME MATCHES "^(Generic|PICO)")
  set(tarn_on_host OFF)
endif()

option(TARN_HIGHWAY "Build the host's vector back ends, on Highway" ${tarn_on_host})
include(CMakeDependentOption)
cmake_dependent_option(TARN_TOOLS "Build the tarn command" ${PROJECT_IS_TOP_LEVEL} tarn_on_host OFF)
cmake_dependent_option(TARN_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL} tarn_on_host OFF)
option(TARN_INSTALL "Have cmake --install install Tarn" ${PROJECT_IS_TOP_LEVEL})
option(TARN_WERROR "Treat warnings as errors" OFF)
set(TARN_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
option(TARN_COVERAGE "Count the library's lines as they run, with Clang" OFF)
option(TARN_FUZZ "Instrument the library and the parsers for libFuzzer" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
endif()
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)

add_compile_options(-Wall -Wextra -Wshadow $<$<BOOL:${TARN_WERROR}>:-Werror>)
if(TARN_SANITIZE)
  # Instrumented vector loops take GCC many minutes at higher levels.
  set(CMAKE_CXX_FLAGS_RELEASE -O1)
  add_compile_options(-fsanitize=${TARN_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${TARN_SANITIZE})
endif()

include(cmake/sources.cmake)
add_library(tarn STATIC ${tarn_sources})
add_library(tarn::tarn ALIAS tarn)
target_include_directories(tarn PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>
  $<BUILD_INTERFACE:${tarn_workers_dir}>)
target_compile_features(tarn PUBLIC cxx_std_17)
target_compile_options(tarn PRIVATE ${tarn_compile_options})
set_target_properties(tarn PROPERTIES POSITION_INDEPENDENT_CODE ${tarn_on_host})
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES AND NOT CMAKE_CXX_FLAGS MATCHES "(^| )-O")
  # A project that names no build type would get loops many times slower, and not know why. Any -O
  # among its own options comes later, and so wins.
  target_compile_options(tarn BEFORE PRIVATE -O2)
endif()
string(COMPARE NOTEQUAL "${TARN_SANITIZE}" "" tarn_sanitizes)
# Inline functions have assertions too, so whatever includes the headers must agree.
target_compile_definitions(tarn PUBLIC
  $<BUILD_INTERFACE:$<$<OR:$<CONFIG:Debug>,${tarn_sanitizes}>:TARN_ASSERTIONS=1>>)
target_compile_definitions(tarn PUBLIC $<BUILD_INTERFACE:TARN_AHEAD_OF_TIME=$<BOOL:${tarn_on_host}>>)
if(TARN_COVERAGE)
  target_compile_options(tarn PRIVATE -fprofile-instr-generate -fcoverage-mapping)
  target_link_options(tarn INTERFACE -fprofile-instr-generate)
endif()

# Where a host can fuse a multiply and an add, GCC does so in plain loops but not in those that it
# vectorises. A float's last bit would then depend on how workers had divided its layer.
if(tarn_on_host)
  file(GLOB plain_backend_sources src/tarn/backends/portable/*.cc src/tarn/backends/word/*.cc)
  set_source_files_properties(${plain_backend_sources} PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
endif()

if(TARN_HIGHWAY)
  find_path(HIGHWAY_INCLUDE_DIR hwy/highway.h)
  if(NOT HIGHWAY_INCLUDE_DIR)
    message(FATAL_ERROR "Tarn's vector back ends need Highway's headers (libhwy-dev on Debian and "
      "Ubuntu). Install them, or set TARN_HIGHWAY to OFF for the slower portable back end.")
  endif()
  target_include_directories(tarn SYSTEM PRIVATE ${HIGHWAY_INCLUDE_DIR})
  target_compile_definitions(tarn PRIVATE TARN_WITH_HIGHWAY=1)
  # These loops are vectorised by hand. All they need of -O3 is that fixed small loops unroll; the
  # rest of it triples their build time.
  file(GLOB highway_sources src/tarn/backends/highway/*.cc)
  if(NOT TARN_SANITIZE)
    set_source_files_properties(${highway_sources} PROPERTIES COMPILE_OPTIONS
      "$<$<CONFIG:Release>:-O2>;-fno-tree-vectorize;$<$<CXX_COMPILER_ID:GNU>:-fpeel-loops>")
  endif()
endif()

# A project's own copy of Tarn may leave this folder out.
if(tarn_tflm_api_sources)
  add_subdirectory(integrations/tflm_api)
endif()

if(TARN_TOOLS OR TARN_TESTS OR TARN_SANITIZE)
  add_subdirectory(aot)
endif()

if(TARN_TOOLS)
  add_subdirectory(cli)
endif()

# pip builds through scikit-build-core, which sets SKBUILD.
if(SKBUILD AND PROJECT_IS_TOP_LEVEL)
  add_subdirectory(python)
elseif(TARN_TOOLS)
  add_library(tarn_bench SHARED bench/harness.cc)
  find_package(Threads REQUIRED)
  target_link_libraries(tarn_bench PRIVATE tarn::tarn Threads::Threads)
endif()

if(TARN_INSTALL)
  include(cmake/install.cmake)
endif()

if(TARN_TESTS OR (TARN_SANITIZE AND PROJECT_IS_TOP_LEVEL))
  add_subdirectory(tests/fuzz)
endif()

if(TARN_TESTS)
  enable_testing()
  add_subdirectory(tests)
  if(EXISTS ${PROJECT_SOURCE_DIR}/integrations/tflm/CMakeLists.txt)
    add_subdirectory(integrations/tflm)
  endif()

  # boards/Makefile builds the firmware. This only gives linters and editors its compile commands.
  file(GLOB_RECURSE firmware_sources CONFIGURE_DEPENDS boards/*.cc tests/boards/*.cc)
  add_library(tarn_firmware_sources OBJECT EXCLUDE_FROM_ALL ${firmware_sources})
  target_include_directories(tarn_firmware_sources PRIVATE src boards ${tarn_tflm_api_dir})
  target_compile_definitions(tarn_firmware_sources PRIVATE TARN_TICK_NANOSECONDS=40)
endif()

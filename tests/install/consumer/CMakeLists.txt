# A user's project, which gets Tarn in the way that WAY names.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES C CXX)

# Tarn is built in a folder directly under its own, where ccache knows its objects.
if(WAY STREQUAL "find_package")
  find_package(tarn 0.1 REQUIRED)
elseif(WAY STREQUAL "add_subdirectory")
  add_subdirectory(${COPY} ${COPY}/build)
else()
  include(FetchContent)
  FetchContent_Declare(tarn GIT_REPOSITORY ${URL} GIT_TAG ${COMMIT}
    SOURCE_DIR ${COPY} BINARY_DIR ${COPY}/build PATCH_COMMAND ${CMAKE_COMMAND} -E make_directory build)
  FetchContent_MakeAvailable(tarn)
endif()

set(CMAKE_CXX_STANDARD 11)  # Tarn must raise it.
add_compile_options(-Wall -Wextra -Werror)
add_executable(from_cxx read_digit.cc)
target_link_libraries(from_cxx PRIVATE tarn::tarn)
add_executable(from_tflm read_digit_as_in_tflm.cc)
target_link_libraries(from_tflm PRIVATE tarn::tflm_api)
add_executable(from_c ${EXAMPLES}/meter_reader/main.c ${EXAMPLES}/meter_reader/camera.c)
target_link_libraries(from_c PRIVATE tarn::tarn)

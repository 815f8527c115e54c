# The adapters' tests. Firmware takes the adapters from tarn_tflm.cmake or tarn.inc.
set(TARN_TFLM_DIR "" CACHE PATH "A TFLM tree, to test the adapters against")
set(TARN_TFLM_LIBRARY "" CACHE FILEPATH "That tree's libtensorflow-microlite.a, for this host")

set(tests ${PROJECT_SOURCE_DIR}/tests)
target_sources(tarn_tests PRIVATE ${tests}/tflm/packed_test.cc)
target_include_directories(tarn_tests PRIVATE ${PROJECT_SOURCE_DIR}/integrations)

if(NOT TARN_TFLM_DIR AND NOT TARN_TFLM_LIBRARY)
  add_test(NAME tflm COMMAND ${CMAKE_COMMAND} -E echo
    "Skipped: TARN_TFLM_DIR and TARN_TFLM_LIBRARY are not set")
  set_tests_properties(tflm PROPERTIES SKIP_REGULAR_EXPRESSION "Skipped")
  return()
endif()
if(NOT EXISTS "${TARN_TFLM_DIR}/tensorflow/lite/micro/micro_context.h")
  message(FATAL_ERROR "TARN_TFLM_DIR must be the top of a TFLM tree, but is '${TARN_TFLM_DIR}'")
endif()
if(NOT EXISTS "${TARN_TFLM_LIBRARY}")
  message(FATAL_ERROR "TARN_TFLM_LIBRARY must be a built library, but is '${TARN_TFLM_LIBRARY}'")
endif()

find_package(GTest REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.cc ${tests}/tflm/*.cc)
add_executable(tarn_tflm_tests ${sources}
  ${tests}/models/mock_dma.cc ${tests}/support/guarded_buffer.cc ${tests}/support/random.cc
  ${tests}/support/seeds.cc ${tests}/support/trace.cc)
target_include_directories(tarn_tflm_tests PRIVATE ${tests} ${PROJECT_SOURCE_DIR}/integrations)

# TFLM's Makefile keeps third-party headers in the first place, and exported trees in the second.
target_include_directories(tarn_tflm_tests SYSTEM PRIVATE ${TARN_TFLM_DIR})
foreach(place tensorflow/lite/micro/tools/make/downloads third_party)
  foreach(package . flatbuffers/include gemmlowp kissfft ruy)
    target_include_directories(tarn_tflm_tests SYSTEM PRIVATE ${TARN_TFLM_DIR}/${place}/${package})
  endforeach()
endforeach()

# The first matches TFLM's Makefile. The second makes its headers declare the single-type pools.
target_compile_definitions(tarn_tflm_tests PRIVATE TF_LITE_STATIC_MEMORY CMSIS_NN)
target_compile_options(tarn_tflm_tests PRIVATE -fno-rtti $<$<NOT:$<CONFIG:Debug>>:-O1>)
target_link_libraries(tarn_tflm_tests PRIVATE tarn::tarn ${TARN_TFLM_LIBRARY} GTest::gtest_main)
add_test(NAME tflm COMMAND tarn_tflm_tests --gtest_brief=1)

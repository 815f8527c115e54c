find_package(GTest REQUIRED)
find_package(Threads REQUIRED)
find_path(FLATBUFFERS_INCLUDE_DIR flatbuffers/flatbuffers.h REQUIRED)

# The oracle can't see src/, so it can't share a mistake with it.
file(GLOB reference_sources CONFIGURE_DEPENDS reference/*.cc)
add_library(tarn_reference STATIC ${reference_sources})
target_include_directories(tarn_reference PUBLIC .)

enable_language(C)
file(GLOB test_sources CONFIGURE_DEPENDS main.cc support/*.cc base/*.cc kernels/*.cc models/*.cc)
set(worker_sources workers/workers_test.cc workers/hooks_test.cc workers/hooks.c)
set_source_files_properties(workers/hooks.c PROPERTIES INCLUDE_DIRECTORIES
  ${CMAKE_CURRENT_SOURCE_DIR}/workers/stand_ins)
add_executable(tarn_tests ${test_sources} ${worker_sources})
target_include_directories(tarn_tests SYSTEM PRIVATE ${FLATBUFFERS_INCLUDE_DIR})
target_link_libraries(tarn_tests PRIVATE tarn_aot tarn_reference GTest::gtest Threads::Threads)

# For ThreadSanitizer, which is slow to build all the tests with.
list(FILTER test_sources EXCLUDE REGEX "_test\\.cc$|/kernels/|/mutations\\.cc$")
add_executable(tarn_worker_tests EXCLUDE_FROM_ALL ${test_sources} ${worker_sources})
target_include_directories(tarn_worker_tests SYSTEM PRIVATE ${FLATBUFFERS_INCLUDE_DIR})
target_link_libraries(tarn_worker_tests PRIVATE tarn_aot tarn_reference GTest::gtest Threads::Threads)
# Linters would otherwise see each file twice.
set_target_properties(tarn_worker_tests PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_subdirectory(../examples/vendor_backend vendor_backend)
target_link_libraries(tarn_tests PRIVATE acme_backend)

add_subdirectory(released)

# tools/check-freestanding compiles this. The target only gives linters its compile command.
add_library(tarn_record_sizes OBJECT EXCLUDE_FROM_ALL record_sizes.cc)
target_link_libraries(tarn_record_sizes PRIVATE tarn::tarn)

# Higher levels take longer to compile than they save in running.
target_compile_options(tarn_reference PUBLIC $<$<NOT:$<CONFIG:Debug>>:-O1>)

# The first takes every suite whose name doesn't start with Model, so these four cover every test.
set(schedule_suites "ModelGraph*:ModelFastMemory*")
add_test(NAME kernels COMMAND tarn_tests --gtest_brief=1 --gtest_filter=-Model*)
add_test(NAME schedules COMMAND tarn_tests --gtest_brief=1 --gtest_filter=${schedule_suites})
add_test(NAME endurance COMMAND tarn_tests --gtest_brief=1 --gtest_filter=ModelEndurance*)
add_test(NAME models COMMAND tarn_tests --gtest_brief=1
  --gtest_filter=Model*-ModelEndurance*:${schedule_suites})

add_executable(tarn_tflm_api_tests tflm_api/tflm_api_test.cc)
target_compile_definitions(tarn_tflm_api_tests PRIVATE TARN_EXAMPLES="${PROJECT_SOURCE_DIR}/examples")
target_link_libraries(tarn_tflm_api_tests PRIVATE tarn::tflm_api GTest::gtest_main)
add_test(NAME tflm_api COMMAND tarn_tflm_api_tests --gtest_brief=1)

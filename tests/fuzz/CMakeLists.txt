# tools/sanitize builds and runs these.
find_package(Threads REQUIRED)
find_path(FLATBUFFERS_INCLUDE_DIR flatbuffers/flatbuffers.h REQUIRED)
include_directories(..)

add_library(tarn_model_trial STATIC EXCLUDE_FROM_ALL model_trial.cc ../support/plan_verifier.cc)
target_link_libraries(tarn_model_trial PUBLIC tarn_aot)

add_executable(on_threads EXCLUDE_FROM_ALL on_threads.cc)
target_link_libraries(on_threads PRIVATE tarn_model_trial Threads::Threads)

function(add_fuzzer name library)
  add_executable(fuzz_${name} EXCLUDE_FROM_ALL ${name}_fuzzer.cc ${ARGN})
  target_link_libraries(fuzz_${name} PRIVATE ${library})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endfunction()

add_fuzzer(model tarn_model_trial ../models/mutations.cc ../models/parse.cc ../models/serialize.cc
  ../support/random.cc)
target_include_directories(fuzz_model SYSTEM PRIVATE ${FLATBUFFERS_INCLUDE_DIR})
if(TARN_TOOLS)
  foreach(format IN ITEMS npy csv sound)
    add_fuzzer(${format} tarn_cli_formats)
  endforeach()
endif()

if(TARN_FUZZ)
  target_compile_options(tarn PRIVATE -fsanitize=fuzzer-no-link)
  if(TARN_TOOLS)
    target_compile_options(tarn_cli_formats PRIVATE -fsanitize=fuzzer-no-link)
  endif()
  # Watching comparisons is slow, and only helps to change a file's bytes.
  list(FILTER tarn_sources EXCLUDE REGEX "/tarn/compiler/tflite/")
  set_property(SOURCE ${tarn_sources} TARGET_DIRECTORY tarn APPEND PROPERTY COMPILE_OPTIONS
    -fno-sanitize-coverage=trace-cmp)
endif()

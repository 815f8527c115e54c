# Tarn as an ESP-IDF component.
include(${CMAKE_CURRENT_LIST_DIR}/sources.cmake)
set(tarn_include_dirs ${tarn_source_dir} ${tarn_workers_dir})
if(CONFIG_TARN_TFLM_API)
  list(APPEND tarn_sources ${tarn_tflm_api_sources})
  list(APPEND tarn_include_dirs ${tarn_tflm_api_dir})
endif()
idf_component_register(SRCS ${tarn_sources} INCLUDE_DIRS ${tarn_include_dirs})
target_compile_options(${COMPONENT_LIB} PRIVATE ${tarn_compile_options})

# A new project is built with -Og, which is far too slow for inference.
if(CONFIG_COMPILER_OPTIMIZATION_DEBUG)
  target_compile_options(${COMPONENT_LIB} PRIVATE -O2)
endif()

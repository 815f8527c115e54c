# Tarn as an ESP-IDF component.
include(${CMAKE_CURRENT_LIST_DIR}/sources.cmake)
idf_component_register(SRCS ${tarn_sources} INCLUDE_DIRS ${tarn_source_dir})
target_compile_options(${COMPONENT_LIB} PRIVATE ${tarn_compile_options})

# A new project is built with -Og, which is far too slow for inference.
if(CONFIG_COMPILER_OPTIMIZATION_DEBUG)
  target_compile_options(${COMPONENT_LIB} PRIVATE -O2)
endif()

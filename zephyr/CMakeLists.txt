# Tarn as a Zephyr module.
if(CONFIG_TARN)
  include(${CMAKE_CURRENT_LIST_DIR}/../cmake/sources.cmake)
  zephyr_include_directories(${tarn_source_dir})
  zephyr_library_named(tarn)
  zephyr_library_sources(${tarn_sources})
  target_compile_options(tarn PRIVATE ${tarn_compile_options})
endif()

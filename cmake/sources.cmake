# The library's sources and options, for plain CMake, ESP-IDF and Zephyr alike.
get_filename_component(tarn_source_dir ${CMAKE_CURRENT_LIST_DIR}/../src ABSOLUTE)

get_filename_component(tarn_tflm_api_dir ${tarn_source_dir}/../integrations/tflm_api/src ABSOLUTE)
# The hooks for more cores are only headers.
get_filename_component(tarn_workers_dir ${tarn_source_dir}/../integrations/workers ABSOLUTE)

# Every file under src/ is compiled, as Arduino and PlatformIO do. Back ends guard themselves.
if(NOT CMAKE_SCRIPT_MODE_FILE)  # ESP-IDF's first pass is a script, which can't watch a folder.
  file(GLOB_RECURSE tarn_sources CONFIGURE_DEPENDS ${tarn_source_dir}/*.cc)
  file(GLOB_RECURSE tarn_tflm_api_sources CONFIGURE_DEPENDS ${tarn_tflm_api_dir}/*.cc)
endif()

# These make it smaller or faster. It is correct without them.
set(tarn_compile_options
  -fno-exceptions -fno-rtti -fno-math-errno -fno-tree-slp-vectorize -ffunction-sections -fdata-sections)

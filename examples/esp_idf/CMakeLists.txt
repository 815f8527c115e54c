# idf.py set-target esp32s3 && idf.py flash monitor
cmake_minimum_required(VERSION 3.21)

# In a project of your own, put Tarn in components/tarn instead.
get_filename_component(tarn_dir ../.. ABSOLUTE)
set(EXTRA_COMPONENT_DIRS ${tarn_dir})

include($ENV{IDF_PATH}/tools/cmake/project.cmake)
project(read_digit)

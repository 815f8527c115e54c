# west build -b mps2/an386 -t run examples/zephyr
cmake_minimum_required(VERSION 3.21)

# In a project of your own, list Tarn in west.yml instead.
get_filename_component(tarn_dir ../.. ABSOLUTE)
list(APPEND EXTRA_ZEPHYR_MODULES ${tarn_dir})

find_package(Zephyr REQUIRED HINTS $ENV{ZEPHYR_BASE})
project(read_digit)

target_sources(app PRIVATE src/main.cc)
generate_inc_file_for_target(app ${tarn_dir}/examples/digit_reader/digit_reader.tflite
  ${ZEPHYR_BINARY_DIR}/include/generated/digit_reader.inc)

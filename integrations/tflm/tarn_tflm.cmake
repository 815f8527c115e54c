# For CMake and ESP-IDF builds that compile TFLM from source. See docs/tflm.md.
#
#   include(path/to/tarn/integrations/tflm/tarn_tflm.cmake)
#   tarn_replace_tflm_kernels(the_target_that_compiles_tflm)
if(CMAKE_VERSION VERSION_LESS 3.18)
  message(FATAL_ERROR "Tarn's adapters for TFLM need CMake 3.18 or later")
endif()

# Takes TFLM's and its vendors' pools and reductions out of `target`, and puts Tarn's in. They are
# compiled with the target's own flags, on which the layout of TFLM's structs depends.
function(tarn_replace_tflm_kernels target)
  set(adapters ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  get_filename_component(library ${adapters}/../../src ABSOLUTE)

  get_target_property(sources ${target} SOURCES)
  set(kept ${sources})
  set(replaced "pooling|pooling_common|l2_pool_2d|reduce|reduce_common")
  list(FILTER kept EXCLUDE REGEX "(^|/)kernels/([^/]+/)?(${replaced})\\.(cc|cpp)$")
  if("${kept}" STREQUAL "${sources}")
    message(FATAL_ERROR "The target ${target} compiles none of TFLM's pools or reductions")
  endif()

  file(GLOB adapter_sources CONFIGURE_DEPENDS ${adapters}/*.cc)
  file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS ${library}/*.cc)
  set_property(TARGET ${target} PROPERTY SOURCES ${kept} ${adapter_sources} ${library_sources})
  set_source_files_properties(${adapter_sources} ${library_sources} TARGET_DIRECTORY ${target}
    PROPERTIES COMPILE_OPTIONS "-std=gnu++17;-fno-math-errno;-ffunction-sections;-fdata-sections")
  target_include_directories(${target} PUBLIC ${library} ${adapters})
endfunction()

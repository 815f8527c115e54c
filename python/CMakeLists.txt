# The native half of tarn_ml. pip builds it, and supplies nanobind: see pyproject.toml.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)
find_package(Threads REQUIRED)

# nanobind compiles its own sources in this folder, and they aren't written for Tarn's warnings.
get_directory_property(tarn_options COMPILE_OPTIONS)
set_directory_properties(PROPERTIES COMPILE_OPTIONS "")

nanobind_add_module(_native NB_SUPPRESS_WARNINGS
  audio.cc bridge.cc engine.cc kernels.cc model_file.cc module.cc)
target_compile_options(_native PRIVATE ${tarn_options})
target_link_libraries(_native PRIVATE tarn::tarn Threads::Threads)
install(TARGETS _native DESTINATION tarn_ml)

# nanobind and its hash map are compiled in, so a wheel carries their licences. The map's stands
# only at the top of its headers.
execute_process(OUTPUT_VARIABLE nanobind_licence COMMAND_ERROR_IS_FATAL ANY
  COMMAND ${Python_EXECUTABLE} -c
  "import importlib.metadata as m; print(m.distribution('nanobind').read_text('licenses/LICENSE'))")
file(READ ${nanobind_DIR}/../ext/robin_map/include/tsl/robin_map.h map_header)
string(FIND "${map_header}" "#ifndef" end_of_licence)
string(SUBSTRING "${map_header}" 0 ${end_of_licence} map_licence)
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/nanobind.txt "${nanobind_licence}robin-map:\n${map_licence}")
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/nanobind.txt
  DESTINATION ${SKBUILD_DATA_DIR}/share/tarn/licenses)

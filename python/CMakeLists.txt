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

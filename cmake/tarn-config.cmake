# What find_package(tarn) reads.
if(TARGET tarn::tarn)
  return()
endif()
include(${CMAKE_CURRENT_LIST_DIR}/tarn-targets.cmake)

# The library needs no C++ run time, so a project that has only C can link it too.
if(NOT CMAKE_CXX_COMPILER_LOADED)
  set_property(TARGET tarn::tarn PROPERTY INTERFACE_COMPILE_FEATURES)
  set_property(TARGET tarn::tarn APPEND PROPERTY INTERFACE_LINK_LIBRARIES m)
endif()

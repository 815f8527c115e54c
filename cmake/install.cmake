# What `cmake --install` puts under the prefix, and a wheel under the Python environment.
include(GNUInstallDirs)

if(TARN_TOOLS)
  set(bin_dir bin)
  set(share_dir share/tarn)
  if(SKBUILD)
    set(bin_dir ${SKBUILD_SCRIPTS_DIR})
    set(share_dir ${SKBUILD_DATA_DIR}/share/tarn)
  endif()
  # To export a model or build firmware, the command looks in ../share/tarn from where it is.
  install(TARGETS tarn_cli DESTINATION ${bin_dir})
  install(DIRECTORY src boards DESTINATION ${share_dir})
  install(DIRECTORY integrations/workers DESTINATION ${share_dir}/integrations)
  install(FILES LICENSE DESTINATION ${share_dir})
endif()

if(NOT SKBUILD)
  set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/tarn)
  install(TARGETS tarn EXPORT tarn-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  # The internal headers go too: a back end of the user's own is written against them.
  install(DIRECTORY src/tarn TYPE INCLUDE FILES_MATCHING PATTERN *.h)
  install(DIRECTORY integrations/workers/tarn_workers TYPE INCLUDE OPTIONAL)
  install(EXPORT tarn-targets NAMESPACE tarn:: DESTINATION ${package_dir})

  include(CMakePackageConfigHelpers)
  write_basic_package_version_file(tarn-config-version.cmake COMPATIBILITY SameMajorVersion)
  install(FILES cmake/tarn-config.cmake ${PROJECT_BINARY_DIR}/tarn-config-version.cmake
    DESTINATION ${package_dir})
endif()

# TFLM's interface. Only a program that links it sees its headers, so it never clashes with TFLM.
add_library(tarn_tflm_api STATIC ${tarn_tflm_api_sources})
add_library(tarn::tflm_api ALIAS tarn_tflm_api)
target_include_directories(tarn_tflm_api PUBLIC $<BUILD_INTERFACE:${tarn_tflm_api_dir}>)
target_link_libraries(tarn_tflm_api PUBLIC tarn)
# It keeps RTTI as the program has it, since programs derive from its classes.
target_compile_options(tarn_tflm_api PRIVATE -fno-exceptions -ffunction-sections -fdata-sections)
target_compile_definitions(tarn_tflm_api PRIVATE $<$<BOOL:${tarn_on_host}>:TF_LITE_USE_CTIME>)
set_target_properties(tarn_tflm_api PROPERTIES EXPORT_NAME tflm_api
  POSITION_INDEPENDENT_CODE ${tarn_on_host})

if(SKBUILD OR NOT TARN_INSTALL)
  set_target_properties(tarn_tflm_api PROPERTIES EXCLUDE_FROM_ALL ON)
else()
  # The headers have a folder of their own, so that they never hide TFLM's.
  include(GNUInstallDirs)
  set(headers ${CMAKE_INSTALL_INCLUDEDIR}/tarn-tflm-api)
  install(TARGETS tarn_tflm_api EXPORT tarn-targets INCLUDES DESTINATION ${headers})
  install(DIRECTORY src/ DESTINATION ${headers} FILES_MATCHING PATTERN *.h)
endif()

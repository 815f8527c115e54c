find_package(fmt REQUIRED)
find_package(Threads REQUIRED)
find_package(nlohmann_json REQUIRED)
find_path(CLI11_INCLUDE_DIR CLI/CLI.hpp REQUIRED)
find_path(STB_INCLUDE_DIR stb/stb_image.h REQUIRED)
find_path(UTFCPP_INCLUDE_DIR utf8.h PATH_SUFFIXES utf8cpp REQUIRED)
find_path(SNDFILE_INCLUDE_DIR sndfile.h REQUIRED)
find_path(OGG_INCLUDE_DIR ogg/ogg.h REQUIRED)
find_path(SAMPLERATE_INCLUDE_DIR samplerate.h REQUIRED)
find_library(SNDFILE_LIBRARY sndfile REQUIRED)
find_library(OGG_LIBRARY ogg REQUIRED)
find_library(SAMPLERATE_LIBRARY samplerate REQUIRED)
# Static where it can be, so that a wheel has fewer shared libraries to carry.
find_library(STB_LIBRARY NAMES libstb.a stb REQUIRED)
set(fmt_library fmt::fmt)
if(SKBUILD)
  include(${PROJECT_SOURCE_DIR}/cmake/static-fmt.cmake)
endif()

# The parsers take bytes and touch no file, so the fuzzers can link them.
file(GLOB format_sources CONFIGURE_DEPENDS formats/*.cc)
set(shared_sources inputs/from_numbers.cc inputs/from_sound.cc inputs/resample.cc inputs/steps.cc
  inputs/values.cc support/common.cc support/text.cc)
add_library(tarn_cli_formats STATIC ${format_sources} ${shared_sources})
target_include_directories(tarn_cli_formats PUBLIC .)
target_include_directories(tarn_cli_formats SYSTEM PUBLIC ${STB_INCLUDE_DIR}
  PRIVATE ${UTFCPP_INCLUDE_DIR} ${SNDFILE_INCLUDE_DIR} ${OGG_INCLUDE_DIR} ${SAMPLERATE_INCLUDE_DIR})
# Nothing here is timed, and the argument, format and JSON libraries are slow to optimise.
target_compile_options(tarn_cli_formats PUBLIC -O1)
target_link_libraries(tarn_cli_formats PUBLIC tarn::tarn ${fmt_library} ${STB_LIBRARY}
  nlohmann_json::nlohmann_json PRIVATE ${SNDFILE_LIBRARY} ${OGG_LIBRARY} ${SAMPLERATE_LIBRARY})

file(GLOB_RECURSE templates CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/templates
  templates/*)
set(template_list "")
foreach(name IN LISTS templates)
  file(READ templates/${name} text)
  string(APPEND template_list "{\"${name}\", R\"template(${text})template\"},\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS templates/${name})
endforeach()
file(CONFIGURE OUTPUT templates.inc CONTENT "@template_list@" @ONLY)

file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cc)
list(FILTER cli_sources EXCLUDE REGEX "^formats/")
list(REMOVE_ITEM cli_sources ${shared_sources})
add_executable(tarn_cli ${cli_sources})
set_target_properties(tarn_cli PROPERTIES OUTPUT_NAME tarn)
target_compile_definitions(tarn_cli PRIVATE TARN_VERSION="${PROJECT_VERSION}")
set_source_files_properties(support/installation.cc PROPERTIES COMPILE_DEFINITIONS
  "TARN_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";TARN_PROGRAM_DIR=\"$<TARGET_FILE_DIR:tarn_cli>\"")
set_source_files_properties(support/templates.cc PROPERTIES INCLUDE_DIRECTORIES
  ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(tarn_cli PRIVATE ${PROJECT_SOURCE_DIR}/boards)
target_include_directories(tarn_cli SYSTEM PRIVATE ${CLI11_INCLUDE_DIR})
target_link_libraries(tarn_cli PRIVATE tarn_cli_formats tarn_aot Threads::Threads)

if(SKBUILD AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # Under share/, because pip install --target drops a wheel's lib/. The libraries need each other
  # too, and only the older kind of run path, DT_RPATH, applies to that.
  set_target_properties(tarn_cli PROPERTIES INSTALL_RPATH "$ORIGIN/../share/tarn/lib")
  target_link_options(tarn_cli PRIVATE LINKER:--disable-new-dtags)
  find_file(FMT_HEADER fmt/format.h)
  find_file(JSON_HEADER nlohmann/json.hpp)
  set(compiled_in ${FMT_HEADER} ${JSON_HEADER} ${CLI11_INCLUDE_DIR}/CLI/CLI.hpp
    ${STB_INCLUDE_DIR}/stb/stb_image.h ${UTFCPP_INCLUDE_DIR}/utf8.h)
  if(TARN_HIGHWAY)
    list(APPEND compiled_in ${HIGHWAY_INCLUDE_DIR}/hwy/highway.h)
  endif()
  install(CODE "
    set(program \"$<TARGET_FILE:tarn_cli>\")
    set(compiled_in \"${compiled_in}\")
    set(library_dir \"${SKBUILD_DATA_DIR}/share/tarn/lib\")
    set(licence_dir \"${SKBUILD_DATA_DIR}/share/tarn/licenses\")")
  install(SCRIPT ${PROJECT_SOURCE_DIR}/cmake/bundle-libraries.cmake)
endif()

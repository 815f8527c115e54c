find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_path(CLI11_INCLUDE_DIR CLI/CLI.hpp REQUIRED)
find_path(STB_INCLUDE_DIR stb/stb_image.h REQUIRED)
find_library(STB_LIBRARY stb REQUIRED)

file(GLOB cli_sources CONFIGURE_DEPENDS *.cc)
add_executable(tarn_cli ${cli_sources})
set_target_properties(tarn_cli PROPERTIES OUTPUT_NAME tarn)
target_compile_definitions(tarn_cli PRIVATE TARN_VERSION="${PROJECT_VERSION}")
# With --target, the command builds firmware from this checkout.
set_source_files_properties(firmware.cc PROPERTIES COMPILE_DEFINITIONS
  "TARN_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";TARN_PROGRAM_DIR=\"$<TARGET_FILE_DIR:tarn_cli>\"")
target_include_directories(tarn_cli PRIVATE ${PROJECT_SOURCE_DIR}/boards)
# Nothing here is timed, and the argument and JSON libraries are slow to optimise.
target_compile_options(tarn_cli PRIVATE -O1)
target_include_directories(tarn_cli SYSTEM PRIVATE ${CLI11_INCLUDE_DIR} ${STB_INCLUDE_DIR})
target_link_libraries(tarn_cli PRIVATE
  tarn::tarn fmt::fmt nlohmann_json::nlohmann_json ${STB_LIBRARY})

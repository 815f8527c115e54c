# A CMake toolchain for Tarn's emulated ESP32. Clang compiles, and the LX106's GCC links.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR xtensa)
cmake_path(SET compiler NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../../boards/esp32/compiler/compile)
set(CMAKE_C_COMPILER ${compiler})
set(CMAKE_CXX_COMPILER ${compiler})
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)

find_program(CMAKE_AR xtensa-lx106-elf-ar REQUIRED)
find_program(CMAKE_RANLIB xtensa-lx106-elf-ranlib REQUIRED)
set(CMAKE_CXX_LINK_EXECUTABLE
  "xtensa-lx106-elf-gcc <LINK_FLAGS> <OBJECTS> -o <TARGET> <LINK_LIBRARIES>")
set(CMAKE_EXE_LINKER_FLAGS_INIT "-nostartfiles -Wl,--gc-sections,--no-relax,-z,noexecstack")
set(CMAKE_CXX_STANDARD_LIBRARIES_INIT -lm)

# Adds the start-up code and the emulation of Tarn's own ESP32 board to the program `name`.
set(boards ${tarn_SOURCE_DIR}/boards)

target_sources(${name} PRIVATE ${CMAKE_CURRENT_LIST_DIR}/system.c ${boards}/esp32/board.cc
  ${boards}/xtensa/rom_helpers.cc)
target_include_directories(${name} PRIVATE ${boards})

# GCC builds these for the LX106, whose code has none of the instructions that they emulate.
file(GLOB emulation ${boards}/esp32/emulation/*.cc)
separate_arguments(definitions UNIX_COMMAND "${CMAKE_CXX_FLAGS}")
list(FILTER definitions INCLUDE REGEX ^-D)
foreach(source ${boards}/xtensa/simulator_call.S ${boards}/esp32/start.S ${emulation})
  cmake_path(GET source STEM stem)
  add_custom_command(OUTPUT ${stem}.o DEPFILE ${stem}.d VERBATIM
    COMMAND xtensa-lx106-elf-gcc -mlongcalls -mtext-section-literals -O2 -fno-exceptions
      -fno-strict-aliasing ${definitions} -I${boards} -I${tarn_SOURCE_DIR}/src -MD -c ${source}
      -o ${stem}.o)
  target_sources(${name} PRIVATE ${stem}.o)
endforeach()

target_link_options(${name} PRIVATE
  LINKER:--defsym=code_begin=0x100000,--defsym=code_bytes=2M,--defsym=data_begin=0x300000
  LINKER:--defsym=__heap_start=0x400000,--defsym=__heap_end=0x410000
  -T ${boards}/common/firmware.ld)

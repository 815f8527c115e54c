# add_program(NAME SOURCE...): a program for the toolchain's board, or for the host.
function(add_program name)
  add_executable(${name} ${ARGN})
  target_compile_options(${name} PRIVATE -Wall -Wextra)
  set(here ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL xtensa)
    include(${here}/esp32/board.cmake)
  elseif(CMAKE_CROSSCOMPILING)
    target_sources(${name} PRIVATE ${here}/cortex_m4/startup.c)
    target_link_options(${name} PRIVATE -T ${here}/cortex_m4/memory.ld)
  endif()
endfunction()

# add_firmware(NAME SOURCE...): the same, linked with the whole library.
function(add_firmware name)
  add_program(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE tarn::tarn)
endfunction()

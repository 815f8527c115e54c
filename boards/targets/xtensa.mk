QEMU_CPU := lx106
include boards/xtensa/family.mk

BOARD_SOURCES += boards/xtensa/start.S boards/xtensa/counter.cc
ADDRESSES := code_begin=0x60000000 data_begin=0x60100000 \
  free_memory_begin=0x60200000 free_memory_end=0x64200000

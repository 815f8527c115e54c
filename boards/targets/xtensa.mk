GCC := xtensa-lx106-elf-gcc
CPU := -mlongcalls -mtext-section-literals
PACKAGES := gcc-xtensa-lx106 picolibc-xtensa-lx106-elf qemu-system-misc
# This machine hangs if it is given the program with -kernel. Commas are doubled for -device.
EMULATOR = qemu-system-xtensa -M sim -cpu lx106 -m 65M $(QEMU_FLAGS) -semihosting \
  -icount shift=6,align=off,sleep=off -device "loader,cpu-num=0,file=$$(echo "$$1" | sed 's/,/,,/g')"
BOARD_SOURCES := boards/xtensa/start.S boards/xtensa/board.cc boards/xtensa/rom_helpers.cc \
  boards/common/free_memory.cc
ADDRESSES := code_begin=0x60000000 data_begin=0x60080000 \
  free_memory_begin=0x60100000 free_memory_end=0x64100000

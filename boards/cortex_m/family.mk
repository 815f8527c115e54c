# What the Cortex-M targets share. Each sets CPU, and MACHINE to one of the two below.
GCC := arm-none-eabi-gcc
PACKAGES := gcc-arm-none-eabi libnewlib-arm-none-eabi qemu-system-arm
# Any arguments after the ELF are more options for QEMU.
EMULATOR = qemu-system-arm -M $(MACHINE) $(QEMU_FLAGS) $(SEMIHOSTING) $(PLUGIN_OPTION) \
  -icount shift=7,align=off,sleep=off -kernel "$$@"
BOARD_SOURCES := boards/cortex_m/start.S boards/cortex_m/board.cc boards/common/semihosting.cc \
  boards/common/free_memory.cc boards/common/instrumentation.cc

# Clang 22, or else the newest from 19 on. GCC still links what it compiles.
CLANG ?= $(firstword $(foreach name,$(addprefix clang-,22 29 28 27 26 25 24 23 21 20 19),\
  $(if $(call on_path,$(name)),$(name))))
ARM_CLANG = $(CLANG) --target=arm-none-eabi $(CPU) -fshort-enums -nostdlibinc \
  -idirafter /usr/include/newlib

ADDRESSES := code_begin=0 data_begin=0x20000000
ifeq ($(MACHINE),mps2-an386)
  ADDRESSES += free_memory_begin=0x21000000 free_memory_end=0x22000000 fpgaio=0x40028000
  ADDRESSES += code_bytes=4M
  DEFINES := -DTARN_TICK_NANOSECONDS=40
else ifeq ($(MACHINE),mps3-an547)
  ADDRESSES += free_memory_begin=0x60000000 free_memory_end=0x70000000 fpgaio=0x49302000
  DEFINES := -DTARN_TICK_NANOSECONDS=50
endif

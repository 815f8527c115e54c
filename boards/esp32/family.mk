# What the ESP32 targets share. QEMU has no ESP32, so its closest core stands in, and the firmware
# emulates the instructions that this lacks.
QEMU_CPU := de233_fpu
include boards/xtensa/family.mk

# Debian's GCC knows only the LX106. It still links, and the LX106's libraries run on this core.
CLANG ?= clang-22
PACKAGES += $(CLANG)
TOOLS += $(CLANG)
COMPILER = env CLANG=$(CLANG) sh boards/esp32/compiler/compile
# The linker can't relax instructions that the LX106 lacks.
LINK_FLAGS += -Wl,--no-relax
# The default build of picolibc moves memory a byte at a time.
LIBRARIES += -L/usr/lib/xtensa-lx106-elf/lib/release

EMULATION := $(wildcard boards/esp32/emulation/*.cc)
BOARD_SOURCES += boards/esp32/start.S boards/esp32/board.cc $(EMULATION)
ifeq ($(EMULATION),)
  LINK_FLAGS += -Wl,--defsym=handle_exception=on_fault
endif
ADDRESSES := code_begin=0x100000 code_bytes=2M data_begin=0x300000 \
  free_memory_begin=0x400000 free_memory_end=0x4400000

# Code for the LX106 has no instruction that traps, and leaves the registers of loops, MAC16 and the
# FPU alone. The handler's speed is the emulation's, so no other flags apply to it.
$(call objects_of,$(EMULATION)): COMPILE = $(GCC) $(CPU) -std=c++17 -O2 -g -Wall -Wextra -Wshadow \
  -fno-exceptions -fno-strict-aliasing -Isrc -Iboards $(DEFINES)

# A change to the compiler's scripts rebuilds everything, as a change of flags does.
$(OUT)/compile.txt: $(wildcard boards/esp32/compiler/*)
	@touch $@

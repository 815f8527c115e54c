CPU := -mcpu=cortex-m55 -mfloat-abi=hard -mthumb
MACHINE := mps3-an547
PLUGIN := alignment
include boards/cortex_m/family.mk

# The runner has every micro-kernel, which is more than the 512 KiB at address 0 can hold. Built
# with -finstrument-functions, they need the board's largest SRAM.
ADDRESSES := $(filter-out code_begin=%,$(ADDRESSES)) vectors_begin=0 code_begin=0x21000000 \
  code_bytes=4M

# Clang's Helium code is much better. GCC compiles if there is no Clang, or with CLANG= .
ifneq ($(call on_path,$(CLANG)),)
  COMPILER = $(ARM_CLANG)
endif

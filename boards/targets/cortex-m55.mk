CPU := -mcpu=cortex-m55 -mfloat-abi=hard -mthumb
MACHINE := mps3-an547
include boards/cortex_m/family.mk

# Clang's Helium code is much better. GCC compiles if it is missing, or with CLANG= .
ifneq ($(call on_path,$(CLANG)),)
  COMPILER = $(CLANG) --target=arm-none-eabi $(CPU) -fshort-enums -nostdlibinc \
    -idirafter /usr/include/newlib
endif

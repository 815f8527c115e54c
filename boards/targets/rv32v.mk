# Tail and masked-off lanes are filled with ones, which exposes code that relies on them.
TARN_VLEN ?= 128
QEMU_CPU := rv32,v=true,vlen=$(TARN_VLEN),vext_spec=v1.0,rvv_ta_all_1s=true,rvv_ma_all_1s=true
include boards/riscv/family.mk

# GCC 12 has no vector intrinsics. Clang 22 crashes unless vectors have at least 64 bits, and GNU ld
# 2.40 on its debug sections.
CLANG ?= clang-22
LINK_FLAGS += -Wl,--strip-debug
PACKAGES += $(CLANG)
COMPILER = $(CLANG) --target=riscv32-unknown-elf -march=rv32imc_zve32x_zvl64b -mabi=ilp32 \
  -nostdlibinc -idirafter /usr/lib/picolibc/riscv64-unknown-elf/include
ASSEMBLER = $(GCC) -march=rv32imc_zve32x -mabi=ilp32

# What the RV32 targets share. Each sets QEMU_CPU.
GCC := riscv64-unknown-elf-gcc
CPU := -march=rv32imc -mabi=ilp32 --specs=picolibc.specs
# The default build of picolibc copies memory a byte at a time.
LIBRARIES += --picolibc-buildtype=release
PACKAGES := gcc-riscv64-unknown-elf picolibc-riscv64-unknown-elf qemu-system-misc
PLUGIN := alignment
# The tarn command sets TARN_CORES.
EMULATOR = qemu-system-riscv32 -M virt -m 256M -bios none -cpu $(QEMU_CPU) $(QEMU_FLAGS) \
  $(SEMIHOSTING) $(PLUGIN_OPTION) -icount shift=0,align=off,sleep=off -smp "$${TARN_CORES:-1}" \
  -kernel "$$1"
BOARD_SOURCES := boards/riscv/start.S boards/riscv/board.cc boards/riscv/cores.cc \
  boards/common/semihosting.cc boards/common/free_memory.cc boards/common/instrumentation.cc
ADDRESSES := code_begin=0x80000000 data_begin=0x80100000 \
  free_memory_begin=0x80200000 free_memory_end=0x88200000

QEMU_CPU := rv32
include boards/riscv/family.mk

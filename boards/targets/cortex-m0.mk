# Armv6-M code on the M4's board: QEMU's own M0 board has only 16 KiB of RAM.
CPU := -mcpu=cortex-m0 -mfloat-abi=soft -mthumb
MACHINE := mps2-an386
include boards/cortex_m/family.mk

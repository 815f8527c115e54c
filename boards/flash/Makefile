# Measures flash for `tarn inspect --flash`, which first writes OUT/tarn_config.h.

override TARN_FIRMWARE_FLAGS := -Os -g0 -I$(OUT) $(TARN_FIRMWARE_FLAGS)
include boards/Makefile

PROGRAM := $(call objects_of,boards/flash/smallest_program.cc)

.PHONY: code-bytes
code-bytes: $(OUT)/code-bytes.txt

# Code, constants, and the first values of variables.
$(OUT)/code-bytes.txt: $(PROGRAM) $(SHARED) $(OUT)/link.txt
	@$(LINK) $(filter %.o,$^) $(LIBRARIES) -o $(OUT)/smallest_program.elf
	@$(GCC:gcc=size) $(OUT)/smallest_program.elf | awk 'NR == 2 { print $$1 + $$2 }' >$@

-include $(wildcard $(PROGRAM:.o=.d))

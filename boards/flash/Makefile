# Measures flash for `tarn inspect --flash`, which first writes OUT/tarn_config.h. For a compiled
# model it also writes the model's sources there, and lists the files that they need in runtime.txt.

MEASURES_FLASH := 1
VARIANT_FLAGS ?= -Os
override TARN_FIRMWARE_FLAGS := -g0 -I$(OUT) $(TARN_FIRMWARE_FLAGS)
ifneq ($(wildcard $(OUT)/runtime.txt),)
  override TARN_FIRMWARE_FLAGS += -DTARN_COMPILED_MODEL
  LIBRARY := $(addprefix src/,$(file <$(OUT)/runtime.txt))
  GENERATED := $(patsubst %,$(OUT)/%.o,model model_data runtime_id)
endif
# What stands in for instructions that the emulator lacks takes no flash on a chip.
override EMULATION :=
include boards/Makefile

PROGRAM := $(call objects_of,boards/flash/smallest_program.cc) $(GENERATED)

$(GENERATED): %.o: %.cc $(OUT)/compile.txt | $(OUT)/has-c-library
	@$(COMPILE) -MMD -MP -c $< -o $@

.PHONY: code-bytes
code-bytes: $(OUT)/code-bytes.txt

# Code, constants, and the first values of variables.
$(OUT)/code-bytes.txt: $(PROGRAM) $(SHARED) $(OUT)/link.txt
	@$(LINK) $(filter %.o,$^) $(LIBRARIES) -o $(OUT)/smallest_program.elf
	@$(patsubst %g++,%size,$(GCC:gcc=size)) $(OUT)/smallest_program.elf | awk 'NR == 2 { print $$1 + $$2 }' >$@

-include $(wildcard $(PROGRAM:.o=.d))

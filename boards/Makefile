# Builds firmware for one target, from the top of the checkout. The tarn command runs it as needed.
#
#   make -f boards/Makefile TARGET=cortex-m4 runner
#
# OUT gets PROGRAM.elf, and `emulate`, a script that runs the ELF that it is given.

TARGET ?= cortex-m4
OUT ?= build/bin/firmware/$(TARGET)
TARN_FIRMWARE_FLAGS ?=
TARN_LINK_FLAGS ?=
# The command's own flags, such as for --small. The user's come later, and so win.
VARIANT_FLAGS ?=

MAKEFLAGS += --no-builtin-rules
.DEFAULT_GOAL := runner
.DELETE_ON_ERROR:

comma := ,
on_path = $(if $1,$(firstword $(wildcard $(addsuffix /$1,$(subst :, ,$(PATH))))))
below = $(foreach entry,$(wildcard $1/*),$(entry) $(call below,$(entry)))
objects_of = $(patsubst %,$(OUT)/%.o,$1)

# A target's file sets GCC, CPU, PACKAGES, EMULATOR, BOARD_SOURCES and ADDRESSES, and may change
# these.
COMPILER = $(GCC) $(CPU)
ASSEMBLER = $(GCC) $(CPU)
TOOLS = $(GCC) $(firstword $(COMPILER)) $(firstword $(EMULATOR))
LINK_FLAGS = -nostartfiles $(addprefix -Wl$(comma)--defsym=,$(ADDRESSES)) \
  -T boards/common/firmware.ld
LIBRARIES := -lm
QEMU_FLAGS := -display none -monitor none -serial none
SEMIHOSTING := -semihosting-config enable=on,target=native
# A target may also name a PLUGIN in boards/plugins, which its emulator loads if it can.
PLUGIN_OPTION = $(if $(PLUGIN),$${plugin:+-plugin "file=$$plugin"})
include boards/targets/$(TARGET).mk

# A target whose emulator is in no package says how to get it in EMULATOR_ADVICE. It builds without
# one, except for the goals that run what they build.
absent = $(strip $(foreach tool,$(sort $1),$(if $(call on_path,$(tool)),,$(tool))))
emulator := $(firstword $(EMULATOR))
missing := $(call absent,$(filter-out $(if $(EMULATOR_ADVICE),$(emulator)),$(TOOLS)))
advice = Install what $(TARGET) needs with: sudo apt-get install $(PACKAGES)
ifneq ($(and $(EMULATOR_ADVICE),$(filter runnable check-kernels,$(MAKECMDGOALS)),\
    $(call absent,$(emulator))),)
  $(error cannot find $(strip $(missing) $(emulator)). $(EMULATOR_ADVICE)$(if $(missing),. $(advice)))
endif
ifneq ($(missing),)
  $(error cannot find $(missing). $(advice))
endif

# -g1 is enough to find a fault's line, and builds sooner than full debugging information.
COMPILE := $(COMPILER) -std=c++17 -O2 -g1 -Wall -Wextra -Wshadow -ffunction-sections \
  -fdata-sections -fno-exceptions -fno-rtti -fno-math-errno -fno-unwind-tables \
  -fno-asynchronous-unwind-tables -Isrc -Iboards -Iintegrations/tflm_api/src $(DEFINES) \
  $(VARIANT_FLAGS) $(TARN_FIRMWARE_FLAGS)
LINK := $(GCC) $(CPU) $(LINK_FLAGS) $(TARN_LINK_FLAGS) -Wl,--gc-sections,-z,noexecstack

# The library is every file under src/, as in firmware build systems. Back ends guard themselves.
# Only the tests call the self-check or name operators, so the runner doesn't wait for those.
LIBRARY ?= $(call below,src)
CHECK := $(call objects_of,$(wildcard src/tarn/check/*.cc))
NAMED := $(call objects_of,src/tarn/api/named_operators.cc)
TFLM_API := $(call objects_of,$(wildcard integrations/tflm_api/src/tarn_tflm_api/*.cc))
SHARED := $(filter-out $(CHECK) $(NAMED),$(call objects_of,$(filter %.cc,$(LIBRARY)) \
  boards/common/console.cc boards/common/measure.cc $(BOARD_SOURCES)))
RUNNER := $(call objects_of,$(wildcard boards/runner/*.cc))
KERNEL_TESTS := $(call objects_of,tests/boards/kernel_tests.cc) $(CHECK) \
  $(filter-out $(addprefix $(OUT)/src/tarn/,$(addsuffix /%,kernels runtime compiler api)),$(SHARED))
PROBES := $(patsubst tests/boards/probes/%.cc,%,$(wildcard tests/boards/probes/*.cc))

# Writes a file only if its text would change, so that what depends on it is rebuilt just then.
same = $(and $(findstring $1,$2),$(findstring $2,$1))
record = $(if $(call same,$(strip $(file <$1)),$(strip $2)),,$(shell mkdir -p $(OUT))$(file >$1,$2))
$(call record,$(OUT)/compile.txt,$(COMPILE) $(ASSEMBLER))
$(call record,$(OUT)/link.txt,$(LINK) $(LIBRARIES) $(SHARED) $(RUNNER) $(KERNEL_TESTS))
# In QEMU's options a comma ends the value, unless it is doubled.
find_plugin = plugin=$$(dirname "$$0")/$(PLUGIN)_plugin.so; [ -f "$$plugin" ] || plugin=; \
  plugin=$$(printf %s "$$plugin" | sed 's/,/,,/g');
$(call record,$(OUT)/emulate,$(if $(PLUGIN),$(find_plugin) )exec $(EMULATOR))

.PHONY: runner kernel_tests emulator runnable trace_plugin check-kernels always
runner: $(OUT)/runner.elf
kernel_tests: $(OUT)/kernel_tests.elf
emulator: $(PLUGIN:%=$(OUT)/%_plugin.txt)
runnable: runner emulator
trace_plugin: $(OUT)/trace_plugin.txt

check-kernels: kernel_tests emulator
	timeout 300 sh $(OUT)/emulate $(OUT)/kernel_tests.elf </dev/null

$(OUT)/runner.elf: $(RUNNER) $(SHARED)
$(OUT)/kernel_tests.elf: $(KERNEL_TESTS)
$(OUT)/self_check.elf: $(CHECK)
$(OUT)/five_operators.elf $(OUT)/named_operators.elf: $(NAMED) $(TFLM_API)
$(PROBES:%=$(OUT)/%.elf): $(OUT)/%.elf: $(OUT)/tests/boards/probes/%.cc.o $(SHARED)

# Renaming leaves the old file whole for an emulator that is reading it.
$(patsubst %,$(OUT)/%.elf,runner kernel_tests $(PROBES)): $(OUT)/link.txt boards/common/firmware.ld
	@$(LINK) $(filter %.o,$^) $(LIBRARIES) -o $@.new && mv $@.new $@

# Beside NAME_plugin.so, or in its place with the reason why there is none.
$(OUT)/%_plugin.txt: boards/plugins/%.cc boards/plugins/compile $(OUT)/plugin_tools.txt \
    $(wildcard boards/plugins/*.h boards/cycles/*.h boards/linux/*.h)
	@CXX='$(CXX)' sh boards/plugins/compile $< $(basename $@) $(emulator)

# Changes only when the host's compiler or the emulator does.
$(OUT)/plugin_tools.txt: always
	@{ echo '$(CXX)'; command -v $(firstword $(CXX)); command -v $(emulator); \
	  $(emulator) --version; } >$@.new 2>&1; cmp -s $@.new $@ && rm $@.new || mv $@.new $@

# The C library is a package of its own, which a compiler can be installed without.
$(OUT)/has-c-library:
	@echo '#include <string.h>' | $(COMPILER) -E -x c++ - >/dev/null 2>&1 || \
	  { echo 'cannot find the C library. $(advice)' >&2; exit 1; }
	@touch $@

$(OUT)/%.cc.o: %.cc $(OUT)/compile.txt | $(OUT)/has-c-library
	@mkdir -p $(@D)
	@$(COMPILE) -MMD -MP -c $< -o $@

$(OUT)/%.S.o: %.S $(OUT)/compile.txt | $(OUT)/has-c-library
	@mkdir -p $(@D)
	@$(ASSEMBLER) -c $< -o $@

-include $(wildcard $(patsubst %.o,%.d,$(SHARED) $(RUNNER) $(KERNEL_TESTS) $(NAMED) $(TFLM_API)) \
  $(OUT)/tests/boards/probes/*.d)

# For TFLM's Makefile: link this file into its ext_libs folder. See docs/tflm.md.
#
# TFLM itself swaps in the five files that have the names of its own. This adds the rest.
TARN_ADAPTERS := $(patsubst %/,%,$(dir $(realpath $(lastword $(MAKEFILE_LIST)))))
TARN_SOURCES := $(realpath $(TARN_ADAPTERS)/../../src)
ifeq ($(wildcard $(TARN_SOURCES)/tarn/pooling.h),)
  $(error tarn.inc must be a symbolic link into a Tarn checkout, not a copy)
endif

# Not among TFLM's own sources, where it would swap any that shares a name with an optimised kernel.
THIRD_PARTY_KERNEL_CC_SRCS += $(TARN_ADAPTERS)/fast_memory.cc \
  $(sort $(shell find $(TARN_SOURCES) -name '*.cc'))
INCLUDES += -I$(TARN_SOURCES) -I$(TARN_ADAPTERS)

# Old copies compile as C++11, and a few of Tarn's loops mean to use doubles. Only Tarn's files
# change their flags.
$(THIRD_PARTY_KERNEL_OBJDIR)$(TARN_ADAPTERS)/%.o $(THIRD_PARTY_KERNEL_OBJDIR)$(TARN_SOURCES)/%.o \
$(KERNEL_OBJDIR)$(OPTIMIZED_KERNEL_DIR_PREFIX)/tarn/%.o: CXXFLAGS += \
  -std=c++17 -fno-math-errno -Wno-double-promotion

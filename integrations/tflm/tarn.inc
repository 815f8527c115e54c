# For TFLM's Makefile: link this file into its ext_libs folder. See docs/tflm.md.
#
# TFLM itself swaps in the five files that have the names of its own. This adds the rest.
TARN_ADAPTERS := $(patsubst %/,%,$(dir $(realpath $(lastword $(MAKEFILE_LIST)))))
TARN_SOURCES := $(realpath $(TARN_ADAPTERS)/../../src)
ifeq ($(wildcard $(TARN_SOURCES)/tarn/pooling.h),)
  $(error tarn.inc must be a symbolic link into a Tarn checkout, not a copy)
endif

TARN_LIBRARY_SRCS := $(sort $(shell find $(TARN_SOURCES) -name '*.cc'))
MICROLITE_CC_KERNEL_SRCS += $(TARN_ADAPTERS)/fast_memory.cc $(TARN_LIBRARY_SRCS)
INCLUDES += -I$(TARN_SOURCES) -I$(TARN_ADAPTERS)

# Old copies compile as C++11. Only Tarn's files change their flags.
$(KERNEL_OBJDIR)$(TARN_ADAPTERS)/%.o $(KERNEL_OBJDIR)$(TARN_SOURCES)/%.o \
$(KERNEL_OBJDIR)$(OPTIMIZED_KERNEL_DIR_PREFIX)/tarn/%.o: CXXFLAGS += -std=c++17 -fno-math-errno

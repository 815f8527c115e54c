GCC := aarch64-linux-gnu-g++
CPU := -march=armv8-a
PACKAGES := g++-aarch64-linux-gnu qemu-user libhwy-dev
EMULATOR = qemu-aarch64 -cpu cortex-a53 -plugin "$$(dirname "$$0")/counter_plugin.so" "$$1"
BOARD_SOURCES := boards/linux/board.cc
LINK_FLAGS := -static
# Highway's headers serve every processor, and with one instruction set it needs no library.
DEFINES := -DTARN_WITH_HIGHWAY=1 -DHWY_COMPILE_ONLY_STATIC
# Programs for this processor are built by CMake, so both back ends get the flags that it gives them.
DEFINES += -O3 -fno-tree-slp-vectorize
$(OUT)/src/tarn/backends/highway/%.o: COMPILE += -O2 -fno-tree-vectorize -fpeel-loops

runner kernel_tests probes: $(OUT)/counter_plugin.so
$(OUT)/counter_plugin.so: boards/linux/counter_plugin.cc boards/linux/counter.h
	@$(CXX) -O2 -shared -fPIC -Iboards $< -o $@.new && mv $@.new $@

# A static Linux program under qemu-user, whose instructions a plug-in counts. QEMU names the
# emulator and its options.
PLUGIN := counter
EMULATOR = $(QEMU) $(PLUGIN_OPTION) "$$1"
BOARD_SOURCES := boards/linux/board.cc
LINK_FLAGS := -static

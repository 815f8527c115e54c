# Debian has no ARC emulator, so these targets are only compiled and linked.
GCC := arc-linux-gnu-g++
PACKAGES := g++-arc-linux-gnu
BOARD_SOURCES := boards/linux/board.cc
LINK_FLAGS := -static

name: tarn
build:
  cmake: zephyr
  kconfig: zephyr/Kconfig

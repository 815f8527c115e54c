# The short way in. Each target installs what is missing, and builds with CMake.

BUILD ?= build
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
CMAKE_FLAGS ?=
VENV := $(BUILD)/venv
DEMO := examples/digit_reader

.PHONY: all demo test test-boards test-variants test-corpus test-installs test-guide board-counts load-growth operator-table bench lint format venv clean

all:
	@tools/install-packages build
	cmake -S . -B $(BUILD) -DTARN_TESTS=OFF $(CMAKE_FLAGS)
	cmake --build $(BUILD) -j $(JOBS)

demo: all
	$(BUILD)/bin/tarn run $(DEMO)/digit_reader.tflite $(DEMO)/pictures/digit_7.png
	$(BUILD)/bin/tarn bench $(DEMO)/digit_reader.tflite

test: venv
	cmake -S . -B $(BUILD) -DTARN_TESTS=ON $(CMAKE_FLAGS)
	cmake --build $(BUILD) -j $(JOBS)
	ctest --test-dir $(BUILD) -j $(JOBS) --output-on-failure
	TARN=$(abspath $(BUILD))/bin/tarn $(VENV)/bin/python -m pytest -q -n $(JOBS) --dist worksteal

# BOARDS may name some of the targets.
test-boards: all venv
	@tools/install-packages boards
	TARN=$(abspath $(BUILD))/bin/tarn BOARDS="$(BOARDS)" $(VENV)/bin/python -m pytest -q -rfEsx tests/boards

# The whole matrix of compilers and flags, the micro-kernels on more cores, and more exported folders,
# than the other targets have time for.
test-variants: all venv
	@tools/install-packages boards
	TARN=$(abspath $(BUILD))/bin/tarn BOARDS="$(BOARDS)" VARIANTS=1 \
	  $(VENV)/bin/python -m pytest -q tests/boards/test_flags.py tests/boards/test_kernels.py
	TARN=$(abspath $(BUILD))/bin/tarn VARIANTS=1 $(VENV)/bin/python -m pytest -q tests/python/test_export_state.py

# Models with known outputs, if there is a corpus of them beside the checkout.
test-corpus: all
	@tools/install-packages boards
	tools/check-corpus whole $(BUILD)

# Rewrites the table of cycles, instructions and arena sizes that test-boards holds the code to.
board-counts: all venv
	@tools/install-packages boards
	TARN=$(abspath $(BUILD))/bin/tarn PYTHONPATH=bench:tools:tests/python \
	  $(VENV)/bin/python tests/boards/costs.py

# Prints the table of loading's cost in docs/reliability.md.
load-growth: all venv
	@tools/install-packages boards
	TARN=$(abspath $(BUILD))/bin/tarn PYTHONPATH=bench:tools:tests/python \
	  $(VENV)/bin/python tests/boards/load_growth.py

# Installs the committed tree outside the checkout, in each of the documented ways.
test-installs: all venv
	@tools/install-packages installs
	tools/check-installs $(BUILD)

# Follows docs/guide.md from each framework, which it installs. PyTorch's packages take 6 GB.
FRAMEWORKS ?= keras torch
test-guide: all venv
	@tools/install-packages installs
	tools/check-guide $(BUILD) $(FRAMEWORKS)

# Rewrites the table in docs/operators.md, which `make test` holds to the code.
operator-table: all venv
	TARN=$(abspath $(BUILD))/bin/tarn PYTHONPATH=tools $(VENV)/bin/python tests/python/operator_table.py

# MODELS may name files or folders. Without it the benchmark makes its own cases.
bench: all venv
	$(VENV)/bin/python bench/compare.py --harness $(BUILD)/lib/libtarn_bench.so $(MODELS)

lint: venv
	@tools/install-packages lint
	cmake -S . -B $(BUILD) -DTARN_TESTS=ON $(CMAKE_FLAGS)
	tools/lint $(BUILD)

format: venv
	@tools/install-packages lint
	git ls-files '*.c' '*.cc' '*.h' | xargs clang-format -i
	$(VENV)/bin/ruff format

venv:
	@tools/install-packages build test
	@cmp -s requirements-dev.txt $(VENV)/installed.txt || { \
	  python3 -m venv $(VENV) && \
	  $(VENV)/bin/pip install --quiet --disable-pip-version-check -r requirements-dev.txt && \
	  cp requirements-dev.txt $(VENV)/installed.txt; }

clean:
	rm -rf $(BUILD)

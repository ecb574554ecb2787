# A thin front to CMake and scripts/. Each target first installs the Debian or Ubuntu packages that it lacks.
BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
BENCH_OPTIONS ?=
# For each fuzzer. Not taken from the environment, where shells keep a clock by this name.
SECONDS = 600

# The toolkit's installer does not put nvcc in PATH.
export PATH := $(PATH):$(or $(CUDA_HOME),/usr/local/cuda)/bin
MAKEFLAGS += --no-print-directory

.PHONY: all demo test test-aarch64 stress fuzz lint bench bench-passes bench-cvise bench-built dist install clean
.NOTPARALLEL:

all:
	@sh scripts/install-packages.sh build
	@test -e "$(BUILD)/compile_commands.json" || cmake -S . -B "$(BUILD)"
	@MAKEFLAGS=-s cmake --build "$(BUILD)" --parallel $(JOBS)

demo: all
	rm -rf "$(BUILD)/demo"
	"$(BUILD)/bin/cured" --error=no-kernel-image -o "$(BUILD)/demo" corpus/perception/project
	@echo && cat "$(BUILD)/demo/report.md"

test: all
	@sh scripts/install-packages.sh test
	@MAKEFLAGS=-s cmake --build "$(BUILD)" --parallel $(JOBS) --target unit_tests
	@bash scripts/run-tests.sh "$(BUILD)"

test-aarch64: all
	@sh scripts/install-packages.sh test aarch64
	@bash scripts/test-aarch64.sh "$(BUILD)" $(JOBS)

stress: all
	@sh scripts/install-packages.sh test
	KILLS=100 CURED="$(abspath $(BUILD))/bin/cured" bash tests/cli/search/kill_9_loses_nothing.sh
	STRESS=1 CURED="$(abspath $(BUILD))/bin/cured" bash tests/cli/safety/limits_are_named.sh

fuzz:
	@sh scripts/install-packages.sh build fuzz
	@bash scripts/fuzz.sh "$(BUILD)" $(SECONDS) $(JOBS)

lint: all
	@sh scripts/install-packages.sh lint
	@bash scripts/lint-python.sh "$(BUILD)"
	@bash scripts/lint.sh "$(BUILD)" $(JOBS)

bench: all
	@sh scripts/install-packages.sh bench
	python3 bench/bench.py --cured "$(BUILD)/bin/cured" $(BENCH_OPTIONS)

bench-passes: all
	@sh scripts/install-packages.sh bench
	python3 bench/ablation.py --cured "$(BUILD)/bin/cured" $(BENCH_OPTIONS)

bench-cvise: all
	@sh scripts/install-packages.sh bench cvise
	python3 bench/against_cvise.py --cured "$(BUILD)/bin/cured" $(BENCH_OPTIONS)

bench-built: all
	python3 bench/built_tree.py --cured "$(BUILD)/bin/cured" $(BENCH_OPTIONS)

dist: all
	@sh scripts/install-packages.sh dist
	@bash scripts/dist.sh "$(BUILD)" dist

install: all
	sh scripts/install.sh "$(BUILD)" "$(DESTDIR)$(PREFIX:~%=$(HOME)%)"

clean:
	rm -rf "$(BUILD)" dist

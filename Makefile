PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-full check benchmark load

run: .venv/run.stamp
	$(BIN)/hdviz $(FLAGS)

# glibc would hand each large array back to the system, and fault the next one in again.
test: export MALLOC_TRIM_THRESHOLD_ = 1000000000
test: export MALLOC_MMAP_THRESHOLD_ = 33554432
test: .venv/dev.stamp
	$(BIN)/pytest --numprocesses auto --dist worksteal $(FLAGS)

# The same tests, with many more examples and draws.
test-full: export HDVIZ_FULL_TESTS = 1
test-full: test

check: .venv/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/dev.stamp
	$(BIN)/python -m benchmarks $(FLAGS)

load: .venv/dev.stamp
	$(BIN)/python -m benchmarks.load $(FLAGS)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "hdviz needs Python 3.11 or newer: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/run.stamp: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --editable .
	touch $@

.venv/dev.stamp: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --editable '.[dev]'
	touch $@ .venv/run.stamp

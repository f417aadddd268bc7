PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt
EXTRAS := neural,ray,serve,tune

.PHONY: demo test setup benchmark forget-kernels

demo: .venv/base
	$(BIN)/ghirbal run --sample -o out

test: .venv/test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest

setup: .venv/test
	$(PIP) --group peers
	$(PIP) --no-deps camel-tools

benchmark: setup
	$(BIN)/python -m benchmarks $(TOPICS)

forget-kernels:
	find src -name "*.nb[ci]" -delete

.venv/base: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(PIP) "pip>=25.1"
	$(PIP) --editable .
	touch $@

.venv/test: .venv/base
	$(PIP) --editable ".[$(EXTRAS)]" --group test
	touch $@

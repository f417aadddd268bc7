PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# Nothing is compiled. lime is pure Python, but has no wheel.
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt --only-binary :all: --no-binary lime
EXTRAS := neural,ray,serve,tune

.PHONY: demo test test-base setup benchmark ready forget-kernels

demo: $(VENV)/base
	$(BIN)/ghirbal predict ready docs/comments.csv
	$(BIN)/ghirbal run --sample -o out

test: $(VENV)/test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest

# The tests that need no extra; the others skip.
test-base: $(VENV)/base
	$(PIP) --group test
	$(BIN)/pytest

setup: $(VENV)/test
	$(PIP) --group peers
	$(PIP) --no-deps camel-tools

benchmark: setup
	$(BIN)/python -m benchmarks $(TOPICS)

# Rebuilds the ready model. See docs/ready.md.
ready: $(VENV)/test
	$(BIN)/python knowledge/build.py ../shared/data out/ready

forget-kernels:
	find src -name "*.nb[ci]" -delete

$(VENV)/base: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(PIP) --editable .
	touch $@

$(VENV)/test: $(VENV)/base
	$(PIP) --editable ".[$(EXTRAS)]" --group test
	touch $@

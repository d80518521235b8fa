PYTHON ?= python3
DATA ?= data
BIN := .venv/bin

# Compiling every module of the extras takes pip most of a minute. Python compiles the few that are used, once.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo check check-all bench floors

demo: .venv/.installed
	mkdir -p build
	$(BIN)/wordprint train examples/tickets.csv -o build/tickets.wordprint
	$(BIN)/wordprint predict build/tickets.wordprint examples/new_tickets.csv

# Each test file stays with one worker, so that its fixtures are made once.
check: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile --ignore-glob '*/test_in_firefox.py'

# Firefox takes some seconds to start for each page, so `check` leaves these tests out.
check-all: check
	$(BIN)/pytest -q tests/*/test_in_firefox.py

# DATA is the folder that docs/benchmarks/README.md describes. ONLY="speed accuracy" runs some of the pages.
bench: .venv/.installed-bench
	$(BIN)/python -m benchmarks $(DATA) $(ONLY)

floors: .venv/.installed
	$(BIN)/python -m benchmarks.floors $(DATA)
	$(BIN)/python -m benchmarks.authorship $(DATA) --check

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-compile --editable ".[$*]"
	touch $@ .venv/.installed

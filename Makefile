PYTHON ?= python3
DATA ?= data
BIN := .venv/bin
TORCH_BIN := .venv/finetune/bin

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
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile --ignore-glob '*/test_in_firefox.py' \
		--ignore-glob '*_with_torch.py'

# `check` leaves out the tests that need Firefox, which is slow to start, and those that need PyTorch or a download.
check-all: check .venv/finetune/.installed
	$(BIN)/pytest -q tests/*/test_in_firefox.py
	$(TORCH_BIN)/pytest -q $(shell find tests -name '*_with_torch.py')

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

# The finetune extra has an environment of its own: it holds tokenizers back, and the rest must work with no PyTorch.
# On Linux plain torch is a CUDA build of several GB, so the CPU build is asked for first. It may not be on offer.
.venv/finetune/.installed: pyproject.toml | $(BIN)/python
	$(PYTHON) -m venv .venv/finetune
	-$(TORCH_BIN)/python -m pip install --quiet --no-compile "torch==2.13.0+cpu"
	$(TORCH_BIN)/python -m pip install --quiet --no-compile --editable ".[finetune]" filelock pytest
	touch $@

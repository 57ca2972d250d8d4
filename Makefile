PYTHON ?= python3
BIN := .venv/bin
SOURCES := $(shell find cogzoo -name '*.py')

.PHONY: demo test lint install

demo: install
	$(BIN)/cogzoo demo

test: install
	$(BIN)/pytest -n auto --maxprocesses 4

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/installed .venv/compiled

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

# numba's cache does not notice an edit to a function that a kernel calls in another file.
.venv/compiled: $(shell grep -lE '^@(jit|inline)' $(SOURCES)) | .venv/installed
	find cogzoo -name '*.nb[ic]' -delete
	touch $@

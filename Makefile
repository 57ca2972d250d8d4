PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint docs install

demo: install
	$(BIN)/cogzoo demo

test: install
	$(BIN)/pytest -n auto --maxprocesses 4

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: install
	mkdir -p build
	$(BIN)/typer --app app cogzoo.cli utils docs --name cogzoo --output build/commands.md
	$(BIN)/sphinx-build --quiet --fail-on-warning --fresh-env --conf-dir docs . build/site
	@echo Open build/site/docs/index.html

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --constraint constraints.txt --editable '.[dev]'
	touch $@

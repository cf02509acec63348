PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: demo test lint install

demo: .venv/.base
	$(BIN)/marketzoo demo

test: .venv/.full
	$(BIN)/pytest -q --numprocesses 2 --dist loadfile

lint: .venv/.full
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/.full

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.base: pyproject.toml | $(BIN)/python
	@echo "Installing marketzoo in .venv ..."
	$(PIP) --editable .
	@touch $@

.venv/.full: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing marketzoo with every extra in .venv ..."
	$(PIP) --editable ".[rl,ray,mcp,bench,dev]"
	@touch $@ .venv/.base

PYTHON ?= python3
BIN := .venv/bin

.PHONY: audit test thorough lint benchmark

audit: .venv/core
	$(BIN)/levis audit

test: .venv/dev
	$(BIN)/pytest -q -n auto

thorough: .venv/dev
	$(BIN)/pytest -q -n auto --hypothesis-profile=thorough tests/properties

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

benchmark: .venv/dev
	$(BIN)/python -m tests.benchmarks

.venv/core: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/dev: .venv/core
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@

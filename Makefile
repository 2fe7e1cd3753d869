PYTHON ?= python3
BIN := .venv/bin

.PHONY: audit test proof thorough lint benchmark

audit: .venv/core
	$(BIN)/levis audit

test: .venv/dev
	$(BIN)/pytest -q -n auto

# Needs Coq 8.16 and OCaml: on Debian 12, `apt-get install coq ocaml-nox`.
proof: .venv/dev
	$(BIN)/levis prove --theorem --recheck
	$(BIN)/pytest -q -n auto -m coq tests/theorem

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

PYTHON ?= python3
BIN := .venv/bin
BENCH := .venv-bench

.PHONY: demo test lint bench

demo: .venv/.installed
	$(BIN)/nextbest demo

test: .venv/.installed-all
	$(BIN)/pytest -q -n 2

lint: .venv/.installed-all
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# QUICK=1 takes few runs. DATA=folder adds the parts that need the public data.
bench: $(BENCH)/.installed
	$(BENCH)/bin/python benchmarks/all.py $(if $(QUICK),--quick) $(if $(DATA),--data "$(DATA)")

$(BENCH)/.installed: pyproject.toml benchmarks/requirements.txt
	$(PYTHON) -m venv $(BENCH)
	$(BENCH)/bin/python -m pip install -q -e '.[chem,pandas]' -r benchmarks/requirements.txt
	touch $@

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e .
	touch $@

.venv/.installed-all: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e '.[chem,dask,pandas,dev]'
	touch $@ .venv/.installed

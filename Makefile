PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
export ORT_DISABLE_TELEMETRY := 1

.PHONY: demo test lint bench

demo: $(INSTALLED)
	$(BIN)/rooflight demo

test: $(INSTALLED)
	$(BIN)/pytest -q -n auto --maxprocesses 4

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(INSTALLED): pyproject.toml deploy/constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint deploy/constraints.txt --editable ".[workstation,dev]"
	touch $@

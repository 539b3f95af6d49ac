PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --python $(BIN)/python --constraints constraints.txt --compile-bytecode --editable .

.PHONY: run board test lint bench chaos pins

run: board
	$(BIN)/stoker up $(ARGS)

# It does nothing unless web/ has changed.
board: .venv/installed
	$(BIN)/python scripts/board.py

# Many tests mostly wait, so there are more processes than cores.
test: .venv/installed-dev board
	$(BIN)/pytest -n 5 --dist loadfile --no-loadscope-reorder $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python scripts/board.py check

bench: .venv/installed-dev board
	$(BIN)/python -m bench $(ARGS)

chaos: .venv/installed-dev
	$(BIN)/python -m tests.chaos $(ARGS)

# Keeps the pins that still fit. To move them all: make pins ARGS=--upgrade
pins: | $(BIN)/uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		pyproject.toml --group dev --output-file constraints.txt $(ARGS)

.venv/installed: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL)
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) --group dev
	@touch .venv/installed $@

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Stoker needs Python 3.11 or later. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt uv

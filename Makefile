PYTHON ?= python3
UV := $(or $(shell command -v uv),.uv/bin/uv)
BIN := .venv/bin
INSTALL := $(UV) pip install --quiet --compile-bytecode --python $(BIN)/python --constraint requirements.lock

.PHONY: demo test lint benchmark lock

demo: .venv/installed
	$(BIN)/regulars demo

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/installed-dev
	$(BIN)/python -m benchmarks $(ARGS)

lock: | $(UV)
	$(UV) pip compile --quiet pyproject.toml --all-extras --group dev --universal \
		--python-version 3.11 --no-header --no-annotate --output-file requirements.lock

.uv/bin/uv:
	$(PYTHON) -m venv .uv
	.uv/bin/pip install --quiet uv

$(BIN)/python: | $(UV)
	$(UV) venv --quiet --python "$$(command -v $(PYTHON))" .venv

.venv/installed: pyproject.toml requirements.lock | $(BIN)/python $(UV)
	$(INSTALL) --editable .
	$(BIN)/python -m compileall -q src
	touch $@

.venv/installed-dev: pyproject.toml requirements.lock | $(BIN)/python $(UV)
	$(INSTALL) --editable ".[spark]" --group dev
	$(BIN)/python -m compileall -q src
	touch $@

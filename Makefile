PYTHON ?= python3
UV := .tools/bin/uv
BIN := .venv/bin
# Where `make quickstart` puts its workspace.
WORKSPACE ?= my-bench

.PHONY: setup quickstart test lint test-interop test-cluster docs

setup: .venv/.synced

quickstart: setup
	$(BIN)/rubricsmith quickstart $(WORKSPACE)

test: setup
	$(BIN)/pytest -q -n 2

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-interop: setup
	UV=$(UV) bash tests/interop/run.sh

test-cluster: setup
	UV=$(UV) bash tests/cluster/run.sh

docs: setup
	$(BIN)/python docs/generate.py

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet 'uv>=0.13,<0.14'

.venv/.synced: pyproject.toml uv.lock | $(UV)
	$(UV) sync --frozen --inexact --python $(PYTHON)
	touch $@

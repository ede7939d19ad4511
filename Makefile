PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python --constraints requirements.lock

# Without bytecode, every process that the tests start would compile its libraries anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint install lock test-tools test-warehouse benchmark soak

demo: $(BIN)/uv
	$(INSTALL) --editable .
	$(BIN)/regression-exporter demo

# Many tests wait for a server, so it takes three workers to keep two cores busy.
test:
	$(MAKE) --jobs 2 lint test-tools
	$(BIN)/pytest -n 3 --dist loadfile

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: $(BIN)/uv
	$(INSTALL) --editable . --requirements pyproject.toml --all-extras --group dev

lock: $(BIN)/uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-annotate --custom-compile-command "make lock" \
		pyproject.toml --all-extras --group dev --output-file requirements.lock

test-tools:
	scripts/install-test-servers
	npm ci --silent --prefix tests/dashboards/grafana

# Trino and Oracle's MySQL: too heavy for every run, and installed with micromamba.
test-warehouse: install
	scripts/install-warehouse-servers
	$(BIN)/pytest tests/warehouse

benchmark: install test-tools
	$(BIN)/python -m benchmarks

soak: install test-tools
	PYTHONPATH=tests $(BIN)/python tests/daemon/soak.py

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

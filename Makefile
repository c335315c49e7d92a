PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c requirements.lock

.PHONY: run explore test verify lint papers benchmarks lock

run: .venv/installed  ## Simulate digg-2006, and write its tables and report under results/
	$(BIN)/simsocial run digg-2006

explore: .venv/installed-explore  ## Open the explorer in a browser, on SCENARIO if it is given
	$(BIN)/simsocial explore $(SCENARIO)

test: .venv/installed-dev  ## The tests that take under five minutes
	$(BIN)/pytest -n auto --dist loadfile

verify: .venv/installed-dev  ## Longer statistics, docs, notebooks, installs, lowest versions; array bounds
	$(BIN)/pytest -n auto --dist loadfile -m slow
	NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR=build/bounds $(BIN)/pytest -q tests/site

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

papers: .venv/installed  ## Redraw both papers under results/papers
	$(BIN)/python -m analysis

benchmarks: .venv/installed-benchmarks  ## Every figure of docs/background/performance.md
	$(BIN)/python -m analysis.benchmarks

lock: $(BIN)/python  ## Pin the newest versions that pyproject.toml allows
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip compile pyproject.toml --quiet --all-extras --universal --upgrade \
		--python-version 3.11 --no-header --no-annotate -o requirements.lock

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) -e .
	touch $@

.venv/installed-%: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) -e '.[$*]'
	touch $@ .venv/installed

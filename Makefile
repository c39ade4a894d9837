PYTHON ?= python3
PEER_PYTHON ?= python3.12
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet -c constraints.txt

.PHONY: demo test lint bench pins

demo: .venv/base
	$(BIN)/seglab demo

test: .venv/all
	$(BIN)/pytest -n auto --dist loadfile

lint: .venv/all
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Rewrites the tables in docs/speed.md. Needs the named data sets and an idle machine.
bench: .venv/peers .venv-peer/installed
	$(BIN)/python benchmarks/all.py

# Needs uv. Existing pins are kept where they still fit.
pins:
	uv pip compile --quiet pyproject.toml --all-extras --universal --python-version 3.14 \
		--no-header --no-annotate -o constraints.txt

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/base: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e .
	touch $@

.venv/all: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e ".[dask,dino,slurm,video,test,lint]"
	touch $@ .venv/base

# OpenCV's builds overwrite each other, so the one with graph segmentation comes last.
.venv/peers: benchmarks/requirements.txt .venv/all
	$(INSTALL) -r benchmarks/requirements.txt
	$(INSTALL) --force-reinstall --no-deps opencv-contrib-python-headless
	touch $@

# pyEdgeEval does not build on Python 3.13 or later.
.venv-peer/installed:
	$(PEER_PYTHON) -m venv .venv-peer
	.venv-peer/bin/python -m pip install --quiet pyEdgeEval scipy scikit-image opencv-python-headless
	touch $@

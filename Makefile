# Each target installs what it needs into .venv.
PYTHON ?= python3
SAMPLES ?= ../shared/data/marks
BIN = .venv/bin

.PHONY: demo install test lint model context clean

# Counts the sample ballots afresh.
demo: install
	rm -rf build/demo
	$(BIN)/ballotocr scan sample_ballots/images --layout sample_ballots/ballot.yaml --out build/demo

install: .venv/installed

test: lint
	OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --dist loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Retrains the embedded model (docs/models.md). `make model SAMPLES=` uses synthetic marks alone.
model: install
	$(BIN)/ballotocr train-nmf $(SAMPLES) --size 600000 --out ballotocr/marks/model.npz

# Retrains the context network (docs/models.md), which takes over an hour on two cores and about 10 GB.
context: .venv/installed-training
	$(BIN)/python -m ballotocr.training.context $(SAMPLES) --out ballotocr/marks/context.onnx

clean:
	rm -rf .venv build dist

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@ .venv/installed

.venv/installed-training: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[training]'
	touch $@ .venv/installed
